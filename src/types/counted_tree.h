#pragma once

#include <optional>

#include "scoria/common.h"
#include "store/edit.h"
#include "types/tree_page.h"

namespace scoria {

// An ordered set of byte strings with ranks: a B+tree whose inner pages count their subtrees. Pages
// are rows that are read only by key, so they come from the row cache and no read passes over a
// tombstone. The root is not a row: its owner stores it, with the rest of the State.
class CountedTree {
 public:
  struct State {
    // Owns the pages. While it is zero, the tree is one leaf of any size.
    store::Id id = 0;
    // The levels of pages below the root.
    int height = 0;
    // Page numbers are never used twice.
    uint64_t next_page = 0;
    std::string_view root = {};
  };
  using Entries = absl::Span<const std::string_view>;

  // `backing` keeps `state.root` alive.
  CountedTree(store::Edit& edit, store::Family family, const State& state, Blob backing)
      : edit_(&edit), family_(family), state_(state), backing_(std::move(backing)) {}

  const State& state() const { return state_; }
  // Lets a tree that had no id grow pages.
  void SpreadUnder(store::Id id);

  // Reads the whole root.
  uint64_t Count() const { return CountOf(state_.root, state_.height); }
  uint64_t CountBelow(std::string_view key) const;
  // Visits ranks [first, first + count), which exist. Returns false if `visit` did.
  bool Walk(uint64_t first, uint64_t count, bool reverse, Visitor visit) const;

  // `entries` ascend, and none is in the tree. Each page is written once, however many it gains.
  void Insert(Entries entries);
  // `entry` is in the tree.
  void Erase(std::string_view entry);
  // Erase() and Insert(), sparing the pages above both entries. Returns whether State changed.
  bool Replace(std::string_view entry, std::string_view replacement);
  // Drops whole leaves without reading them.
  void EraseRanks(uint64_t first, uint64_t count);

  // Checks order, separators and counts, and that the id has no other pages.
  absl::Status Verify() const;

 private:
  // What happened to a page, which decides whether and how it is split or merged.
  enum class Change { kGrew, kGrewAtEnd, kShrank };
  struct Audit;

  static uint64_t CountOf(std::string_view page, int height);
  Blob Load(uint64_t number) const;
  void Store(uint64_t number, Blob page);
  uint64_t StoreNew(Blob page);
  void Drop(uint64_t number, int height);

  bool WalkIn(std::string_view page, int height, uint64_t first, uint64_t count, bool reverse,
              Visitor visit) const;
  // Each returns the new form of `page`, of any size, having stored all below it.
  Blob InsertIn(std::string_view page, int height, Entries entries, bool is_last);
  Blob EraseIn(std::string_view page, int height, std::string_view entry);
  Blob EraseRanksIn(std::string_view page, int height, uint64_t first, uint64_t count);
  // Null if `page` itself stays as it is.
  Blob ReplaceIn(std::string_view page, int height, std::string_view entry,
                 std::string_view replacement);

  // Makes `page`, which has `count` entries under it, the child at `index`: whole, split, merged
  // with a neighbour, or dropped. Returns the new form of the parent.
  Blob Settle(const tree::Inner& parent, size_t index, Blob page, int height, uint64_t count,
              Change change);
  // Stores the pieces of an overfull page. Their separators point into it.
  tree::Children Split(std::string_view page, int height, Change change);
  tree::Children SplitLeaf(std::string_view page, size_t target);
  tree::Children SplitInner(std::string_view page, size_t target);
  // Null if the two do not fit one page.
  static Blob Merge(std::string_view left, std::string_view separator, std::string_view right,
                    int height);
  void SetRoot(Blob root, Change change);

  uint64_t AuditPage(std::string_view page, int height, std::string_view low,
                     std::optional<std::string_view> high, Audit& audit) const;

  store::Edit* edit_;
  store::Family family_;
  State state_;
  Blob backing_;
};

}  // namespace scoria
