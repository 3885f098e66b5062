#include "server/admission.h"

#include <sys/resource.h>

#include <algorithm>

namespace scoria::server {

absl::Status AdmitConnection(const Peer& peer, const Settings& settings, const User& default_user,
                             size_t clients) {
  if (settings.protected_mode && default_user.open() && !peer.same_host) {
    return absl::PermissionDeniedError(
        "DENIED scoria is in protected mode: the default user has no password, so only clients on "
        "the same host are served. Set requirepass, or on a network that you trust set "
        "protected-mode to no.");
  }
  if (clients >= static_cast<size_t>(settings.maxclients)) {
    return absl::ResourceExhaustedError("max number of clients reached");
  }
  return absl::OkStatus();
}

int64_t MostClientsForFileLimit() {
  constexpr int64_t kReservedFiles = 1024;
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  const auto files = static_cast<int64_t>(std::min<rlim_t>(limit.rlim_cur, INT32_MAX));
  return files - std::min(kReservedFiles, files / 2);
}

}  // namespace scoria::server
