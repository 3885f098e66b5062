#pragma once

#include <cstdint>
#include <string_view>

namespace scoria {

// XXH3, which is the same in every process and release and so may be stored.
uint64_t StableHash(std::string_view bytes, uint64_t seed);

}  // namespace scoria
