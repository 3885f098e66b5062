#pragma once

#include <cstdint>

#include "store/edit.h"

namespace scoria::server {

// The mean milliseconds left to the keys of database `db` that have a deadline, of which there are
// `expiring`. It is exact for up to 1,000, and otherwise that of those among the first 1,000 keys.
// Zero if none was met.
int64_t MeanTtl(store::Edit& edit, int db, uint64_t expiring);

}  // namespace scoria::server
