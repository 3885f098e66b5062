#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Loops over many bytes, which use the best instructions that the processor turns out to have.
namespace scoria {

uint64_t CountSetBits(std::string_view bytes);

// The offset of the first byte that is not `filler`, or the size if there is none.
size_t SkipBytes(std::string_view bytes, uint8_t filler);

enum class Blend { kAnd, kOr, kXor, kOnlyTarget, kOnlySource };

// Combines `source` into `target`, bit by bit. They are equally long and do not overlap.
void BlendBits(Blend blend, std::string& target, std::string_view source);

}  // namespace scoria
