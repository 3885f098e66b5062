#pragma once

#include "resp/reply.h"
#include "scoria/common.h"

namespace scoria::script {

// How a script reaches the database.
class CommandRunner {
 public:
  virtual ~CommandRunner() = default;
  // Runs a command and writes its reply. On failure it has changed and written nothing; WouldBlock
  // abandons the script.
  virtual absl::Status Run(Names words, bool read_only, resp::Reply& reply) = 0;
  // Whether the script's user may run a command.
  virtual absl::StatusOr<bool> MayRun(Names words) = 0;
  // Told of the error that is the script's reply, for statistics.
  virtual void Failed(std::string_view error) = 0;
};

// One call of a script or a function.
struct Invocation {
  // The whole command, for FUNCTION STATS.
  Names command;
  Names keys;
  Names arguments;
  // Whether it is one of the _RO commands.
  bool read_only;
  // If not, the script is abandoned with WouldBlock after about a millisecond.
  bool may_wait;
  CommandRunner& runner;
  resp::Reply& reply;
};

}  // namespace scoria::script
