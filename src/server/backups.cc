#include "server/backups.h"

#include <ctime>
#include <map>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "store/engine.h"
#include "util/text.h"

namespace scoria::server {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "backup-";

// Names are numbered, so that their order does not depend on the clock.
absl::Status AddBackup(store::Store& store) {
  const fs::path folder = store.path() / "backups";
  fs::create_directory(folder);
  SCORIA_RETURN_IF_ERROR(SyncDirectory(store.path()));
  std::map<uint64_t, fs::path> older;
  for (const fs::path& path : fs::directory_iterator(folder)) {
    const std::string name = path.stem();
    uint64_t number = 0;
    if (!name.starts_with(kPrefix) || !absl::SimpleAtoi(name.substr(kPrefix.size()), &number)) {
      continue;
    }
    if (!path.has_extension()) older[number] = path;
    // What a killed server left.
    if (path.extension().native().starts_with(kPartialSuffix)) fs::remove_all(path);
  }
  const uint64_t next = older.empty() ? 1 : older.rbegin()->first + 1;
  SCORIA_RETURN_IF_ERROR(store.Backup(folder / Cat(kPrefix, absl::StrFormat("%06d", next))));
  for (; older.size() >= Backups::kKept; older.erase(older.begin())) {
    const fs::path& oldest = older.begin()->second;
    // One that somebody has opened stays until the next time.
    const absl::StatusOr<store::Directory> held = store::Directory::Lock(oldest, /*create=*/false);
    if (!held.ok()) continue;
    const fs::path doomed = Cat(oldest.native(), kPartialSuffix);
    fs::rename(oldest, doomed);
    fs::remove_all(doomed);
  }
  return absl::OkStatus();
}

}  // namespace

Backups::Backups() : last_time_(std::time(nullptr)) {}

absl::Status Backups::Make(store::Store& store) {
  absl::Status status;
  try {
    status = AddBackup(store);
  } catch (const fs::filesystem_error& error) {
    status = absl::UnavailableError(error.what());
  }
  if (status.ok()) {
    ++made_;
    last_time_ = std::time(nullptr);
  } else {
    store.engine().Log(LogLevel::kError, Cat("a backup failed: ", status.message()));
  }
  last_failed_ = !status.ok();
  running_ = false;
  return status;
}

}  // namespace scoria::server
