#pragma once

#include <cstddef>

namespace scoria::tool {

// Sets jemalloc up for a memory budget of this size.
void TuneAllocator(size_t budget);

}  // namespace scoria::tool
