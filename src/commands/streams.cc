#include "commands/call.h"

namespace scoria::commands {

CommandGroup StreamCommands() { return {"stream", {}}; }

}  // namespace scoria::commands
