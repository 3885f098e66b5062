#pragma once

#include <algorithm>
#include <cstdint>

namespace scoria {

// A run of a list's or a sorted set's elements.
struct Slice {
  uint64_t first = 0;
  uint64_t count = 0;
};

// The elements, of `size`, from `first` through `last`. A negative index counts from the end.
inline Slice SliceOf(uint64_t size, int64_t first, int64_t last) {
  const auto end = static_cast<int64_t>(size);
  if (first < 0) first = std::max<int64_t>(end + first, 0);
  last = last < 0 ? end + last : std::min(last, end - 1);
  if (first > last) return {};
  return {static_cast<uint64_t>(first), static_cast<uint64_t>(last - first + 1)};
}

}  // namespace scoria
