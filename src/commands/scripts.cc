#include "commands/call.h"

namespace scoria::commands {

CommandGroup ScriptCommands() { return {"scripting", {}}; }

}  // namespace scoria::commands
