#pragma once

#include "commands/call.h"

namespace scoria::commands {

// The handler of INCREX, whose row is among the string commands.
absl::Status IncrEx(Call& call);

}  // namespace scoria::commands
