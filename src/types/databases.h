#pragma once

#include "store/layout.h"
#include "types/errors.h"

namespace scoria {

// Fails unless `db` is the number of a database.
inline absl::Status CheckDatabase(int db) {
  return db >= 0 && db < store::kDatabases ? absl::OkStatus() : errors::DbIndexOutOfRange();
}

}  // namespace scoria
