#pragma once

#include "scoria/common.h"

namespace scoria {

// Estimates of how many distinct elements were seen, with a standard error of 0.81%. Each is a
// string of at most 12 KB, byte for byte Redis's, so Get and Set carry it either way. A string that
// is no HyperLogLog fails as a wrong type, and a damaged one with an INVALIDOBJ error.
class HyperLogLogs {
 public:
  explicit HyperLogLogs(const Context& context) : context_(context) {}

  // PFADD. Returns whether it created the key or changed a register; if not, nothing is written.
  absl::StatusOr<bool> PfAdd(std::string_view key, Names elements);
  // PFCOUNT: the estimate for the union of `keys`, where missing ones are empty. For a single key
  // it is cached in the string, and is then O(1) until the next change.
  absl::StatusOr<uint64_t> PfCount(Names keys);
  // PFMERGE. Adds all that `sources` have seen to `destination`, creating it if need be.
  absl::Status PfMerge(std::string_view destination, Names sources);

 private:
  const Context& context_;
};

}  // namespace scoria
