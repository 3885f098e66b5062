#include "commands/call.h"

namespace scoria::commands {

CommandGroup ListCommands() { return {"list", {}}; }

}  // namespace scoria::commands
