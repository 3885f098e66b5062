#pragma once

#include "absl/status/status.h"
#include "server/access/user.h"
#include "server/config/settings.h"
#include "server/transport.h"

namespace scoria::server {

// Whether a new connection may stay, when there are `clients` already. The error is what it is
// told.
absl::Status AdmitConnection(const Peer& peer, const Settings& settings, const User& default_user,
                             size_t clients);

// The most clients that leave the database enough of the process's file descriptors.
int64_t MostClientsForFileLimit();

}  // namespace scoria::server
