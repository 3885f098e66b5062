#pragma once

#include "scoria/common.h"
#include "scoria/value.h"
#include "types/context.h"

namespace scoria {

// Commands::Execute() in any context.
absl::StatusOr<Value> ExecuteIn(const Context& context, Names command);

}  // namespace scoria
