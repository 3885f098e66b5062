#include "commands/call.h"

namespace scoria::commands {

CommandGroup HyperLogLogCommands() { return {"hyperloglog", {}}; }

}  // namespace scoria::commands
