#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace scoria {

// Tells, in bounded memory, that most names in a long run are new, which saves looking them up. It
// is a Bloom filter that gains a larger layer whenever the last is full, up to 19 MB in all.
class SeenFilter {
 public:
  // Returns true only if `name` has never been added. A new name gets false a few times in a
  // hundred, and more often after the first 20 million.
  bool Add(std::string_view name);

 private:
  std::vector<std::vector<uint64_t>> layers_;
  size_t room_ = 0;  // in the last layer
};

}  // namespace scoria
