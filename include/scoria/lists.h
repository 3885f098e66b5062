#pragma once

#include "scoria/common.h"

namespace scoria {

// The left end is index 0.
enum class ListEnd { kLeft, kRight };
enum class InsertSide { kBefore, kAfter };

// What LMPop took, in the order in which it left the list.
struct PoppedElements {
  std::string key;
  std::vector<std::string> elements;
};

struct LPosOptions {
  // Start at this match: 1 is the first from the left, -1 the first from the right. Not zero.
  int64_t rank = 1;
  // The most matches to return, and the most elements to compare. Zero is no limit.
  uint64_t count = 1;
  uint64_t max_compared = 0;
};

// Lists of byte strings. A missing key is an empty list, and a list that becomes empty is deleted.
// A negative index counts from the right, where -1 is the last element. Work at either end or at
// an index costs O(1) for each element, however long the list is.
class Lists {
 public:
  explicit Lists(const Context& context) : context_(context) {}

  // LPUSH and RPUSH add the elements one after another, and return the new length.
  absl::StatusOr<uint64_t> LPush(std::string_view key, Names elements);
  absl::StatusOr<uint64_t> RPush(std::string_view key, Names elements);
  // LPUSHX and RPUSHX. The same, but a missing key stays missing and gives zero.
  absl::StatusOr<uint64_t> LPushX(std::string_view key, Names elements);
  absl::StatusOr<uint64_t> RPushX(std::string_view key, Names elements);

  // LPOP and RPOP. nullopt if the key is missing.
  absl::StatusOr<std::optional<std::string>> LPop(std::string_view key);
  absl::StatusOr<std::optional<std::string>> RPop(std::string_view key);
  // LPOP or RPOP with a count. Removes the elements that it visits, and returns whether the key
  // existed. `visit` may not use the database.
  absl::StatusOr<bool> LPopEach(std::string_view key, ListEnd end, uint64_t count, Visitor visit);
  // LMPOP. Takes up to `count` elements from the first key that exists; nullopt if none does.
  absl::StatusOr<std::optional<PoppedElements>> LMPop(Names keys, ListEnd end, uint64_t count = 1);
  // LMOVE and RPOPLPUSH. Returns the element, or nullopt if `source` is missing. The two keys may
  // be the same.
  absl::StatusOr<std::optional<std::string>> LMove(std::string_view source,
                                                   std::string_view destination, ListEnd from,
                                                   ListEnd to);

  // LLEN.
  absl::StatusOr<uint64_t> LLen(std::string_view key);
  // LINDEX. nullopt if there is no such element.
  absl::StatusOr<std::optional<std::string>> LIndex(std::string_view key, int64_t index);
  // LRANGE. Both ends are included, and may lie outside the list.
  absl::StatusOr<std::vector<std::string>> LRange(std::string_view key, int64_t first = 0,
                                                  int64_t last = -1);
  absl::Status LRangeEach(std::string_view key, int64_t first, int64_t last, Visitor visit);
  // LPOS. The indexes of elements equal to `element`, in the order found. O(elements compared).
  absl::StatusOr<std::vector<uint64_t>> LPos(std::string_view key, std::string_view element,
                                             const LPosOptions& options = {});

  // LSET. NotFound if the key is missing, and OutOfRange if the index is.
  absl::Status LSet(std::string_view key, int64_t index, std::string_view element);
  // LTRIM. Keeps what LRange would return. Costs the fewer of the elements removed and kept.
  absl::Status LTrim(std::string_view key, int64_t first, int64_t last);
  // LINSERT, beside the leftmost `pivot`. Returns the new length, zero for a missing key, or
  // nullopt if the list has no `pivot`. Costs the search, and moving the shorter side.
  absl::StatusOr<std::optional<uint64_t>> LInsert(std::string_view key, InsertSide side,
                                                  std::string_view pivot, std::string_view element);
  // LREM. Removes the first `count` equal elements, the last -`count`, or all for zero. Returns
  // how many. Costs the search, and moving the shorter side.
  absl::StatusOr<uint64_t> LRem(std::string_view key, int64_t count, std::string_view element);

 private:
  const Context& context_;
};

}  // namespace scoria
