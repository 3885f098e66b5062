#pragma once

#include "commands/spec.h"

// The commands that need a server. Each group is defined beside its handlers.
namespace scoria::server {

commands::CommandGroup HandshakeCommands();
commands::CommandGroup ReplicationCommands();

}  // namespace scoria::server
