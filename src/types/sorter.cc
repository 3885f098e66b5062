#include "types/sorter.h"

#include <algorithm>
#include <deque>
#include <queue>

namespace scoria {
namespace {

constexpr size_t kMaxHeldBytes = size_t{8} << 20;
constexpr size_t kPageBytes = size_t{64} << 10;
// One item's share of the comparisons.
constexpr size_t kItemWork = 4;
constexpr store::Family kScratchFamily = store::Family::kZSetScores;

}  // namespace

// Holds one page of a run at a time.
class Sorter::RunReader {
 public:
  RunReader(const Sorter& sorter, Run run) : sorter_(sorter), unread_(run) {}

  // Moves to the first item, then to each next one. False at the end.
  bool Next() {
    if (rest_.done()) {
      if (unread_.first_page == unread_.end_page) return false;
      const Big64 number(unread_.first_page++);
      page_ = sorter_.edit_.Get({kScratchFamily, sorter_.scratch_, number.view()});
      rest_ = ByteReader(page_.view());
    }
    sort_key_ = rest_.TakeSized();
    item_ = rest_.TakeSized();
    return true;
  }
  std::string_view sort_key() const { return sort_key_; }
  std::string_view item() const { return item_; }

 private:
  const Sorter& sorter_;
  Run unread_;
  Blob page_;
  ByteReader rest_{{}};
  std::string_view sort_key_;
  std::string_view item_;
};

void Sorter::Add(std::string sort_key, std::string_view item) {
  edit_.Charge(kItemWork);
  AppendBig64(sort_key, arrivals_++);
  held_.push_back({std::move(sort_key), std::string(item)});
  held_bytes_ += held_.back().bytes();
  if (held_.size() / 2 > wanted_) DropUnwanted();
  if (held_bytes_ > kMaxHeldBytes) MoveToRun();
}

void Sorter::DropUnwanted() {
  std::ranges::nth_element(held_, held_.begin() + static_cast<ptrdiff_t>(wanted_), {},
                           &Held::sort_key);
  for (; held_.size() > wanted_; held_.pop_back()) held_bytes_ -= held_.back().bytes();
}

void Sorter::VisitHeld(ItemVisitor visit) {
  std::ranges::sort(held_, {}, &Held::sort_key);
  for (const Held& held : held_) {
    if (!visit(held.sort_key, held.item)) break;
  }
  held_.clear();
  held_bytes_ = 0;
}

void Sorter::MoveToRun() {
  WriteRun([this](ItemVisitor write) { VisitHeld(write); });
}

void Sorter::WriteRun(absl::FunctionRef<void(ItemVisitor)> produce) {
  if (scratch_ == 0) scratch_ = edit_.NewId();
  const uint64_t first_page = pages_;
  std::string page;
  const auto write_page = [&] {
    largest_page_ = std::max(largest_page_, page.size());
    edit_.Insert({kScratchFamily, scratch_, Big64(pages_++).view()}, Blob(page));
    page.clear();
  };
  uint64_t written = 0;
  produce([&](std::string_view sort_key, std::string_view item) {
    AppendSized(page, sort_key);
    AppendSized(page, item);
    if (page.size() >= kPageBytes) write_page();
    return ++written < wanted_;
  });
  if (!page.empty()) write_page();
  runs_.push_back({first_page, pages_});
}

void Sorter::MergeRuns(size_t count, ItemVisitor visit) {
  const auto later = [](const RunReader* a, const RunReader* b) {
    return a->sort_key() > b->sort_key();
  };
  std::deque<RunReader> readers;
  std::priority_queue<RunReader*, std::vector<RunReader*>, decltype(later)> heads;
  for (; count > 0; --count, runs_.pop_front()) {
    if (readers.emplace_back(*this, runs_.front()).Next()) heads.push(&readers.back());
  }
  while (!heads.empty()) {
    edit_.Charge(kItemWork);
    RunReader* const reader = heads.top();
    heads.pop();
    if (!visit(reader->sort_key(), reader->item())) return;
    if (reader->Next()) heads.push(reader);
  }
}

void Sorter::Drain(Visitor visit) {
  const auto visit_item = [&](std::string_view, std::string_view item) { return visit(item); };
  if (scratch_ == 0) return VisitHeld(visit_item);
  MoveToRun();
  const size_t most_runs = std::max<size_t>(2, kMaxHeldBytes / largest_page_);
  while (runs_.size() > most_runs) {
    WriteRun([&](ItemVisitor write) { MergeRuns(most_runs, write); });
  }
  MergeRuns(runs_.size(), visit_item);
  edit_.Retire(scratch_);
}

}  // namespace scoria
