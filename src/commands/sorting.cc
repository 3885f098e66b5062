#include "commands/call.h"

namespace scoria::commands {

CommandGroup SortCommands() { return {"generic", {}}; }

}  // namespace scoria::commands
