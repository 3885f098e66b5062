#pragma once

#include <vector>

#include "types/run.h"

namespace scoria {

// Orders items by the bytes of their sort keys, in bounded memory: when they pile up they become
// rows of a scratch id, and the store does the sorting.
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

  void DropUnwanted();
  void MoveToRows();

  Edit& edit_;
  const uint64_t wanted_;
  std::vector<Held> held_;
  size_t held_bytes_ = 0;
  uint64_t arrivals_ = 0;
  store::Id scratch_ = 0;
};

}  // namespace scoria
