#pragma once

#include <functional>

#include "absl/status/status.h"
#include "progress.h"

namespace scoria::tool {

// Runs `work`, which cannot tell how far it is, and shows the bytes that the process writes
// meanwhile, out of `total` if that is known.
absl::Status WatchWrites(Progress& progress, std::optional<uint64_t> total,
                         const std::function<absl::Status()>& work);

}  // namespace scoria::tool
