#pragma once

#include "scoria/server.h"
#include "server/shared.h"

namespace scoria::server {

// Server::Start() for the scoria program, which has read the settings to open `db`.
absl::StatusOr<std::unique_ptr<Server>> StartServer(Db& db, Settings settings, Owner owner);

}  // namespace scoria::server
