#include "util/bit_arrays.h"

#include <bit>
#include <cstring>

#include "absl/base/config.h"

// Every aarch64 has vector and counting instructions. The dispatcher runs while the program is
// loaded, which is too early for ThreadSanitizer.
#if defined(__x86_64__) && !defined(ABSL_HAVE_THREAD_SANITIZER)
#define SCORIA_ALSO_FOR(feature) __attribute__((target_clones(feature, "default")))
#else
#define SCORIA_ALSO_FOR(feature)
#endif

namespace scoria {
namespace {

uint64_t LoadWord(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

SCORIA_ALSO_FOR("popcnt") uint64_t CountKernel(const char* bytes, size_t size) {
  uint64_t count = 0;
  size_t at = 0;
#pragma GCC unroll 4
  for (; at + 8 <= size; at += 8) count += std::popcount(LoadWord(bytes + at));
  for (; at < size; ++at) count += std::popcount(static_cast<uint8_t>(bytes[at]));
  return count;
}

SCORIA_ALSO_FOR("avx2")
void BlendKernel(Blend blend, uint8_t* __restrict target, const uint8_t* __restrict source,
                 size_t size) {
  switch (blend) {
    case Blend::kAnd:
      for (size_t at = 0; at < size; ++at) target[at] &= source[at];
      break;
    case Blend::kOr:
      for (size_t at = 0; at < size; ++at) target[at] |= source[at];
      break;
    case Blend::kXor:
      for (size_t at = 0; at < size; ++at) target[at] ^= source[at];
      break;
    case Blend::kOnlyTarget:
      for (size_t at = 0; at < size; ++at) target[at] &= static_cast<uint8_t>(~source[at]);
      break;
    case Blend::kOnlySource:
      for (size_t at = 0; at < size; ++at)
        target[at] = static_cast<uint8_t>(source[at] & ~target[at]);
      break;
  }
}

}  // namespace

uint64_t CountSetBits(std::string_view bytes) { return CountKernel(bytes.data(), bytes.size()); }

size_t SkipBytes(std::string_view bytes, uint8_t filler) {
  const uint64_t filled = filler * uint64_t{0x0101010101010101};
  size_t at = 0;
  while (at + 8 <= bytes.size() && LoadWord(bytes.data() + at) == filled) at += 8;
  while (at < bytes.size() && static_cast<uint8_t>(bytes[at]) == filler) ++at;
  return at;
}

void BlendBits(Blend blend, std::string& target, std::string_view source) {
  BlendKernel(blend, reinterpret_cast<uint8_t*>(target.data()),
              reinterpret_cast<const uint8_t*>(source.data()), target.size());
}

}  // namespace scoria
