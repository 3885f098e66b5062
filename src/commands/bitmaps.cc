#include "commands/call.h"

namespace scoria::commands {

CommandGroup BitmapCommands() { return {"bitmap", {}}; }

}  // namespace scoria::commands
