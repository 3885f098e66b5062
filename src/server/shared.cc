#include "server/shared.h"

#include "server/server_commands.h"

namespace scoria::server {

Shared::Shared(std::shared_ptr<Instance> served)
    : instance(std::move(served)), table({HandshakeCommands(), ReplicationCommands()}) {}

}  // namespace scoria::server
