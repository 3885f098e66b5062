#pragma once

#include <deque>
#include <vector>

#include "types/run.h"

namespace scoria {

// Orders items by the bytes of their sort keys, in bounded memory: when they pile up they are
// written as a sorted run, in pages under a scratch id, and the runs are merged at the end.
class Sorter {
 public:
  // Only the first `wanted` items will be read.
  Sorter(Edit& edit, uint64_t wanted) : edit_(edit), wanted_(wanted) {}

  // No sort key may be the start of a longer one. Items with equal keys stay in order of arrival.
  void Add(std::string sort_key, std::string_view item);
  // Visits at least the wanted items, in order, until `visit` returns false. Call it once.
  void Drain(Visitor visit);

 private:
  struct Held {
    std::string sort_key;
    std::string item;

    size_t bytes() const { return sizeof(Held) + sort_key.size() + item.size(); }
  };

  struct Run {
    uint64_t first_page;
    uint64_t end_page;
  };
  class RunReader;
  using ItemVisitor = absl::FunctionRef<bool(std::string_view sort_key, std::string_view item)>;

  void DropUnwanted();
  // In order, and forgets them.
  void VisitHeld(ItemVisitor visit);
  void MoveToRun();
  // `produce` gives the items in order.
  void WriteRun(absl::FunctionRef<void(ItemVisitor)> produce);
  // Visits the items of the first `count` runs in order, and forgets those runs.
  void MergeRuns(size_t count, ItemVisitor visit);

  Edit& edit_;
  const uint64_t wanted_;
  std::vector<Held> held_;
  size_t held_bytes_ = 0;
  uint64_t arrivals_ = 0;
  store::Id scratch_ = 0;
  std::deque<Run> runs_;
  uint64_t pages_ = 0;
  size_t largest_page_ = 0;
};

}  // namespace scoria
