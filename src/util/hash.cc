#include "util/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace scoria {

uint64_t StableHash(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace scoria
