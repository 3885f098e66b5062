#include "commands/call.h"

namespace scoria::commands {

CommandGroup DumpCommands() { return {"generic", {}}; }

}  // namespace scoria::commands
