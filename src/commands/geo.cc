#include "commands/call.h"

namespace scoria::commands {

CommandGroup GeoCommands() { return {"geo", {}}; }

}  // namespace scoria::commands
