#include "commands/call.h"

namespace scoria::commands {

CommandGroup HashCommands() { return {"hash", {}}; }

}  // namespace scoria::commands
