#include "types/counted_tree.h"

#include "store/cursor.h"
#include "util/text.h"

namespace scoria {
namespace {

using tree::Child;
using tree::Children;
using tree::Inner;
using tree::Leaf;

constexpr size_t kLeafBytes = 1024;
constexpr size_t kInnerBytes = 1536;
// However long its separators, a piece of an inner page gets this many, so the tree stays shallow.
constexpr size_t kMinChildren = 2;

size_t Capacity(int height) { return height == 0 ? kLeafBytes : kInnerBytes; }

// A long entry has a leaf to itself.
bool IsOverfull(std::string_view page, int height) {
  if (page.size() <= Capacity(height)) return false;
  return height == 0 ? Leaf(page).Count() > 1 : Inner(page).size() >= 2 * kMinChildren;
}

bool IsUnderfull(std::string_view page, int height) { return page.size() < Capacity(height) / 4; }

// The shortest prefix of `right` that is above `left`.
std::string_view SeparatorOf(std::string_view left, std::string_view right) {
  return right.substr(0, std::ranges::mismatch(left, right).in2 - right.begin() + 1);
}

}  // namespace

uint64_t CountedTree::CountOf(std::string_view page, int height) {
  if (height == 0) return Leaf(page).Count();
  const Inner inner(page);
  return inner.CountBefore(inner.size());
}

Blob CountedTree::Load(uint64_t number) const {
  Blob page = edit_->Get({family_, state_.id, Big64(number).view()});
  if (!page) RaiseDamaged("an index page is missing");
  return page;
}

void CountedTree::Store(uint64_t number, Blob page) {
  edit_->Put({family_, state_.id, Big64(number).view()}, std::move(page));
}

uint64_t CountedTree::StoreNew(Blob page) {
  edit_->Insert({family_, state_.id, Big64(state_.next_page).view()}, std::move(page));
  return state_.next_page++;
}

// Deletes a page and the `height` levels below it.
void CountedTree::Drop(uint64_t number, int height) {
  if (height > 0) {
    const Blob page = Load(number);
    const Inner inner(page.view());
    for (size_t index = 0; index < inner.size(); ++index) Drop(inner.page(index), height - 1);
  }
  edit_->Delete({family_, state_.id, Big64(number).view()});
}

uint64_t CountedTree::CountBelow(std::string_view key) const {
  uint64_t below = 0;
  Blob loaded;
  std::string_view page = state_.root;
  for (int height = state_.height; height > 0; --height) {
    const Inner inner(page);
    const size_t index = inner.IndexOf(key);
    below += inner.CountBefore(index);
    loaded = Load(inner.page(index));
    page = loaded.view();
  }
  return below + Leaf(page).CountBelow(key);
}

bool CountedTree::Walk(uint64_t first, uint64_t count, bool reverse, Visitor visit) const {
  return count == 0 || WalkIn(state_.root, state_.height, first, count, reverse, visit);
}

bool CountedTree::WalkIn(std::string_view page, int height, uint64_t first, uint64_t count,
                         bool reverse, Visitor visit) const {
  if (height == 0) {
    edit_->Charge(count);
    ByteReader reader(page);
    for (; first > 0; --first) reader.TakeSized();
    absl::InlinedVector<std::string_view, 128> entries;
    for (; count > 0; --count) entries.push_back(reader.TakeSized());
    return reverse ? std::all_of(entries.rbegin(), entries.rend(), visit)
                   : std::all_of(entries.begin(), entries.end(), visit);
  }
  const Inner inner(page);
  while (count > 0) {
    uint64_t at = reverse ? first + count - 1 : first;
    const size_t index = inner.Descend(at);
    const uint64_t taken = std::min(count, reverse ? at + 1 : inner.count(index) - at);
    const Blob child = Load(inner.page(index));
    if (!WalkIn(child.view(), height - 1, reverse ? at + 1 - taken : at, taken, reverse, visit)) {
      return false;
    }
    count -= taken;
    if (!reverse) first += taken;
  }
  return true;
}

void CountedTree::SpreadUnder(store::Id id) {
  state_.id = id;
  SetRoot(Blob(state_.root), Change::kGrew);
}

void CountedTree::Insert(Entries entries) {
  if (entries.empty()) return;
  SetRoot(InsertIn(state_.root, state_.height, entries, /*is_last=*/true), Change::kGrew);
}

// `is_last` says that no page of this level follows.
Blob CountedTree::InsertIn(std::string_view page, int height, Entries entries, bool is_last) {
  if (height == 0) return Leaf(page).With(entries);
  Blob changed;
  for (; !entries.empty(); page = changed.view()) {
    const Inner inner(page);
    const size_t index = inner.IndexOf(entries.front());
    const bool last_child = index + 1 == inner.size();
    const Entries taken =
        last_child ? entries
                   : entries.first(std::ranges::lower_bound(entries, inner.separator(index + 1)) -
                                   entries.begin());
    entries.remove_prefix(taken.size());
    const bool at_edge = is_last && last_child;
    Blob child = InsertIn(Load(inner.page(index)).view(), height - 1, taken, at_edge);
    const bool at_end = at_edge && (height > 1 || child.view().ends_with(taken.back()));
    changed = Settle(inner, index, std::move(child), height - 1, inner.count(index) + taken.size(),
                     at_end ? Change::kGrewAtEnd : Change::kGrew);
  }
  return changed;
}

void CountedTree::Erase(std::string_view entry) {
  SetRoot(EraseIn(state_.root, state_.height, entry), Change::kShrank);
}

Blob CountedTree::EraseIn(std::string_view page, int height, std::string_view entry) {
  if (height == 0) return Leaf(page).Without(entry);
  const Inner inner(page);
  const size_t index = inner.IndexOf(entry);
  return Settle(inner, index, EraseIn(Load(inner.page(index)).view(), height - 1, entry),
                height - 1, inner.count(index) - 1, Change::kShrank);
}

bool CountedTree::Replace(std::string_view entry, std::string_view replacement) {
  Blob root = ReplaceIn(state_.root, state_.height, entry, replacement);
  if (!root) return false;
  SetRoot(std::move(root), Change::kGrew);
  return true;
}

Blob CountedTree::ReplaceIn(std::string_view page, int height, std::string_view entry,
                            std::string_view replacement) {
  if (height > 0) {
    const Inner inner(page);
    const size_t index = inner.IndexOf(entry);
    if (index == inner.IndexOf(replacement)) {
      const uint64_t first_new_page = state_.next_page;
      Blob child = ReplaceIn(Load(inner.page(index)).view(), height - 1, entry, replacement);
      if (!child) return {};
      // A new page has to reach the root, whose owner stores `next_page`.
      if (state_.next_page != first_new_page || IsOverfull(child.view(), height - 1)) {
        return Settle(inner, index, std::move(child), height - 1, inner.count(index),
                      Change::kGrew);
      }
      Store(inner.page(index), std::move(child));
      return {};
    }
  }
  return InsertIn(EraseIn(page, height, entry).view(), height, {replacement}, /*is_last=*/false);
}

void CountedTree::EraseRanks(uint64_t first, uint64_t count) {
  if (count > 0) SetRoot(EraseRanksIn(state_.root, state_.height, first, count), Change::kShrank);
}

Blob CountedTree::EraseRanksIn(std::string_view page, int height, uint64_t first, uint64_t count) {
  if (height == 0) return Leaf(page).WithoutRanks(first, count);
  Blob changed;
  for (; count > 0; page = changed.view()) {
    const Inner inner(page);
    uint64_t at = first;
    const size_t index = inner.Descend(at);
    const uint64_t taken = std::min(count, inner.count(index) - at);
    const uint64_t left = inner.count(index) - taken;
    Blob child;
    if (left > 0) {
      child = EraseRanksIn(Load(inner.page(index)).view(), height - 1, at, taken);
    } else {
      Drop(inner.page(index), height - 1);
    }
    changed = Settle(inner, index, std::move(child), height - 1, left, Change::kShrank);
    count -= taken;
  }
  return changed;
}

Blob CountedTree::Settle(const Inner& parent, size_t index, Blob page, int height, uint64_t count,
                         Change change) {
  const uint64_t number = parent.page(index);
  // The parent with `removed` children from `at` replaced.
  const auto spliced = [&](size_t at, size_t removed, absl::Span<const Child> added) {
    Children children = parent.Decode();
    const auto gap = children.erase(children.begin() + at, children.begin() + at + removed);
    children.insert(gap, added.begin(), added.end());
    return Inner::Encode(children);
  };
  if (count == 0) {
    Drop(number, 0);
    return spliced(index, 1, {});
  }
  if (IsOverfull(page.view(), height)) {
    Children pieces = Split(page.view(), height, change);
    pieces.front().separator = parent.separator(index);
    Drop(number, 0);
    return spliced(index, 1, pieces);
  }
  if (change == Change::kShrank && IsUnderfull(page.view(), height)) {
    for (const size_t other : {index - 1, index + 1}) {
      if (other >= parent.size()) continue;
      const Blob neighbour = Load(parent.page(other));
      const size_t left = std::min(index, other);
      Blob merged = Merge((left == index ? page : neighbour).view(), parent.separator(left + 1),
                          (left == index ? neighbour : page).view(), height);
      if (!merged) continue;
      Store(parent.page(left), std::move(merged));
      Drop(parent.page(left + 1), 0);
      return spliced(left, 2,
                     {{parent.separator(left), parent.page(left), count + parent.count(other)}});
    }
  }
  Store(number, std::move(page));
  return parent.WithCount(index, count);
}

Children CountedTree::Split(std::string_view page, int height, Change change) {
  // Entries that arrive in order leave full pages behind. Otherwise the pieces are alike.
  const size_t pieces = page.size() / Capacity(height) + 1;
  const size_t target = change == Change::kGrewAtEnd ? Capacity(height) : page.size() / pieces;
  return height == 0 ? SplitLeaf(page, target) : SplitInner(page, target);
}

// A piece ends once it has `target` bytes, or when the next entry would not fit.
Children CountedTree::SplitLeaf(std::string_view page, size_t target) {
  Children pieces;
  std::string_view last;
  while (!page.empty()) {
    Child piece{};
    size_t size = 0;
    for (ByteReader reader(page); !reader.done() && size < target; ++piece.count) {
      const std::string_view entry = reader.TakeSized();
      const size_t grown = page.size() - reader.rest().size();
      if (size > 0 && grown > kLeafBytes) break;
      if (size == 0) piece.separator = SeparatorOf(last, entry);
      size = grown;
      last = entry;
    }
    piece.page = StoreNew(Blob(page.substr(0, size)));
    pieces.push_back(piece);
    page.remove_prefix(size);
  }
  return pieces;
}

Children CountedTree::SplitInner(std::string_view page, size_t target) {
  const Children children = Inner(page).Decode();
  Children pieces;
  for (absl::Span<const Child> rest = children; !rest.empty();) {
    size_t taken = 1;
    uint64_t count = rest[0].count;
    for (size_t size = Inner::kSlotBytes; taken < rest.size(); count += rest[taken++].count) {
      const size_t grown = size + Inner::kSlotBytes + rest[taken].separator.size();
      if (taken >= kMinChildren && (size >= target || grown > kInnerBytes)) break;
      size = grown;
    }
    pieces.push_back({rest[0].separator, StoreNew(Inner::Encode(rest.first(taken))), count});
    rest.remove_prefix(taken);
  }
  return pieces;
}

Blob CountedTree::Merge(std::string_view left, std::string_view separator, std::string_view right,
                        int height) {
  const size_t size = left.size() + right.size() + (height > 0 ? separator.size() : 0);
  if (size > Capacity(height)) return {};
  if (height == 0) return Blob::Join({left, right});
  Children children = Inner(left).Decode();
  Children following = Inner(right).Decode();
  following.front().separator = separator;
  children.insert(children.end(), following.begin(), following.end());
  return Inner::Encode(children);
}

void CountedTree::SetRoot(Blob root, Change change) {
  if (root.size() == 0) state_.height = 0;
  for (; state_.id != 0 && IsOverfull(root.view(), state_.height); ++state_.height) {
    root = Inner::Encode(Split(root.view(), state_.height, change));
  }
  for (; state_.height > 0 && Inner(root.view()).size() == 1; --state_.height) {
    const uint64_t only_child = Inner(root.view()).page(0);
    root = Load(only_child);
    Drop(only_child, 0);
  }
  backing_ = std::move(root);
  state_.root = backing_.view();
}

struct CountedTree::Audit {
  void Expect(bool holds, std::string_view otherwise) {
    if (!holds) status.Update(absl::DataLossError(Cat("in the index, ", otherwise)));
  }

  absl::Status status;
  uint64_t pages = 0;
};

absl::Status CountedTree::Verify() const {
  Audit audit;
  AuditPage(state_.root, state_.height, {}, std::nullopt, audit);
  if (state_.id != 0) {
    uint64_t rows = 0;
    for (store::Cursor pages(*edit_, {family_, state_.id}); pages.Next();) ++rows;
    audit.Expect(rows == audit.pages, "a page has no parent");
  }
  return audit.status;
}

// Returns the number of entries under `page`, all of which have to be in [low, high).
uint64_t CountedTree::AuditPage(std::string_view page, int height, std::string_view low,
                                std::optional<std::string_view> high, Audit& audit) const {
  audit.Expect(state_.id == 0 || !IsOverfull(page, height), "a page is overfull");
  if (height == 0) {
    std::optional<std::string_view> previous;
    for (ByteReader reader(page); !reader.done();) {
      const std::string_view entry = reader.TakeSized();
      audit.Expect(entry >= low && (!high || entry < *high), "an entry is in the wrong leaf");
      audit.Expect(previous < entry, "entries are out of order");
      previous = entry;
    }
    return CountOf(page, height);
  }
  const Inner inner(page);
  for (size_t index = 0; index < inner.size() && audit.status.ok(); ++index) {
    const Blob child = edit_->Get({family_, state_.id, Big64(inner.page(index)).view()});
    audit.Expect(child.size() > 0, "a page is missing");
    audit.Expect(inner.page(index) < state_.next_page, "a page's number is yet to be issued");
    const std::string_view from = index == 0 ? low : inner.separator(index);
    const auto to = index + 1 == inner.size() ? high : inner.separator(index + 1);
    audit.Expect(!to || from < *to, "separators are out of order");
    if (!audit.status.ok()) break;
    ++audit.pages;
    audit.Expect(AuditPage(child.view(), height - 1, from, to, audit) == inner.count(index),
                 "a count is wrong");
  }
  return CountOf(page, height);
}

}  // namespace scoria
