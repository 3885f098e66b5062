#pragma once

#include "scoria/db.h"
#include "types/errors.h"
#include "types/run.h"

namespace scoria {

inline absl::Status CheckDatabase(int db) {
  return db >= 0 && db < Db::kDatabases ? absl::OkStatus() : errors::DbIndexOutOfRange();
}

// Fails inside a transaction, where work that takes locks of its own would wait for ever.
inline absl::Status CheckHoldsNoLock(const Context& context) {
  return Read(context, {}, [](Edit&) { return absl::OkStatus(); });
}

}  // namespace scoria
