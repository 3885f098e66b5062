#include "types/sorter.h"

#include <algorithm>

#include "store/cursor.h"

namespace scoria {
namespace {

constexpr size_t kMaxHeldBytes = size_t{8} << 20;
// One item's share of the comparisons.
constexpr size_t kItemWork = 4;
constexpr store::Family kScratchFamily = store::Family::kZSetScores;

}  // namespace

void Sorter::Add(std::string sort_key, std::string_view item) {
  edit_.Charge(kItemWork);
  AppendBig64(sort_key, arrivals_++);
  held_.push_back({std::move(sort_key), std::string(item)});
  held_bytes_ += held_.back().bytes();
  if (held_.size() / 2 > wanted_) DropUnwanted();
  if (held_bytes_ > kMaxHeldBytes) MoveToRows();
}

void Sorter::DropUnwanted() {
  std::ranges::nth_element(held_, held_.begin() + static_cast<ptrdiff_t>(wanted_), {},
                           &Held::sort_key);
  for (; held_.size() > wanted_; held_.pop_back()) held_bytes_ -= held_.back().bytes();
}

void Sorter::MoveToRows() {
  if (scratch_ == 0) scratch_ = edit_.NewId();
  for (const Held& held : held_) {
    edit_.Insert({kScratchFamily, scratch_, held.sort_key}, Blob(held.item));
  }
  held_.clear();
  held_bytes_ = 0;
}

void Sorter::Drain(Visitor visit) {
  if (scratch_ == 0) {
    std::ranges::sort(held_, {}, &Held::sort_key);
    for (const Held& held : held_) {
      if (!visit(held.item)) break;
    }
    return;
  }
  MoveToRows();
  for (store::Cursor rows(edit_, {kScratchFamily, scratch_}); rows.Next();) {
    if (!visit(rows.value())) break;
  }
  edit_.Retire(scratch_);
}

}  // namespace scoria
