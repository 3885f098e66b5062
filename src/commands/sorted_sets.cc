#include "commands/call.h"

namespace scoria::commands {

CommandGroup SortedSetCommands() { return {"sorted-set", {}}; }

}  // namespace scoria::commands
