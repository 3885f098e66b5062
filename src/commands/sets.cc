#include "commands/call.h"

namespace scoria::commands {

CommandGroup SetCommands() { return {"set", {}}; }

}  // namespace scoria::commands
