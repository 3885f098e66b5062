#pragma once

#include "scoria/db.h"
#include "types/databases.h"
#include "types/run.h"

namespace scoria {

// Fails inside a transaction, where work that takes locks of its own would wait for ever.
inline absl::Status CheckHoldsNoLock(const Context& context) {
  return Read(context, {}, [](Edit&) { return absl::OkStatus(); });
}

}  // namespace scoria
