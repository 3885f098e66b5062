#pragma once

#include "types/sorted_set_value.h"

namespace scoria {

// Makes a sorted set of any size, from members in any order, in bounded memory. It sorts them in
// batches and writes each page once per batch, so ascending and descending input is the cheapest.
// End with one call of SaveAs(), StoreResult() or Drain().
class SortedSetBuilder {
 public:
  // What the caller knows of the members. Looking for repeats costs a lookup for each.
  enum class Members { kDistinct, kMayRepeat };

  explicit SortedSetBuilder(Edit& edit, Members members = Members::kDistinct);

  // `score` is not NaN.
  void Add(std::string_view member, double score);
  void AddFrom(const SortedSetValue& source, RankSpan ranks);

  // Replaces the key, whatever its type, or erases it if nothing was added. Returns the size.
  uint64_t SaveAs(Entry& entry, Millis deadline);
  // After SaveAs(): whether a member was added twice. Only one of its scores was kept.
  bool saw_repeat() const { return saw_repeat_; }
  // SaveAs() for the STORE commands: lifts the deadline, and reports `event`, or a deletion.
  uint64_t StoreResult(std::string_view key, std::string_view event);
  // Visits the members in order instead of saving them.
  void Drain(ScoredVisitor visit);

 private:
  std::vector<std::string_view> SortedBatch();
  // Moves the batch into the tree. Unless it is the only one and fits a key record, that spreads
  // it.
  void Flush(bool is_last);

  Edit& edit_;
  const Members members_;
  CountedTree tree_;
  // Entries, each after its length.
  std::string batch_;
  bool saw_repeat_ = false;
};

}  // namespace scoria
