#pragma once

#include <cstdint>

namespace scoria {

// Uniform draws from a generator of the calling thread's own. Not for secrets.
uint64_t RandomBits();
// In [0, bound). `bound` is positive.
uint64_t RandomBelow(uint64_t bound);

}  // namespace scoria
