#pragma once

#include "scoria/common.h"

namespace scoria {

// In a pattern, the first `*` stands for the element, and gives the key of a string; with "->field"
// after it, the key of a hash. Where there is no such value, a pattern gives nothing.
struct SortOptions {
  // Sorts by the values that this pattern gives. One with no `*` keeps the stored order.
  std::optional<std::string_view> by = {};
  // Gives the values of these patterns in place of each element. "#" is the element itself.
  std::vector<std::string_view> get = {};
  // LIMIT, in elements.
  uint64_t offset = 0;
  std::optional<uint64_t> count = {};
  bool descending = false;
  // ALPHA: compares bytes. Otherwise all that is compared has to be a number.
  bool alphabetic = false;

  // Whether a pattern names other keys. Then the sort holds up all other calls, and a transaction
  // that runs it has to be over all keys.
  bool ReadsOtherKeys() const;
};

// Sorts the elements of a list, a set or a sorted set, which may be larger than memory. A missing
// key has none. O(n log n), plus a lookup for each use of a pattern. InvalidArgument if, without
// `alphabetic`, something compared is not a number.
class Sorting {
 public:
  explicit Sorting(const Context& context) : context_(context) {}

  // SORT and SORT_RO. nullopt where a `get` pattern gives nothing. If the sort reads other keys,
  // `visit` may not use the database.
  absl::StatusOr<std::vector<std::optional<std::string>>> Sort(std::string_view key,
                                                               const SortOptions& options = {});
  absl::Status SortEach(std::string_view key, const SortOptions& options,
                        absl::FunctionRef<bool(std::optional<std::string_view>)> visit);
  // SORT with STORE. Replaces `target`, whatever its type, with a list, in which nothing becomes an
  // empty string. Returns its length.
  absl::StatusOr<uint64_t> SortStore(std::string_view target, std::string_view key,
                                     const SortOptions& options = {});

 private:
  const Context& context_;
};

}  // namespace scoria
