#pragma once

#include <vector>

#include "commands/spec.h"

// The commands that need a server. Each group is defined beside its handlers.
namespace scoria::server {

commands::CommandGroup HandshakeCommands();
commands::CommandGroup ReplicationCommands();
commands::CommandGroup ClientCommands();
commands::CommandGroup PushCommands();
commands::CommandGroup ConfigCommands();
commands::CommandGroup AclCommands();
commands::CommandGroup InfoCommands();
commands::CommandGroup LatencyCommands();
commands::CommandGroup CommandCommands();
commands::CommandGroup ProcessCommands();
commands::CommandGroup BackupCommands();

inline std::vector<commands::CommandGroup> ServerGroups() {
  return {HandshakeCommands(),   ClientCommands(),  ConfigCommands(),  AclCommands(),
          InfoCommands(),        LatencyCommands(), CommandCommands(), ProcessCommands(),
          ReplicationCommands(), PushCommands(),    BackupCommands()};
}

}  // namespace scoria::server
