#pragma once

#include "scoria/sorted_sets.h"
#include "types/counted_tree.h"
#include "types/member_rows.h"
#include "types/run.h"

namespace scoria {

// Consecutive ranks, counted from the lowest score.
struct RankSpan {
  uint64_t first = 0;
  uint64_t count = 0;
};

// The members of a sorted-set key, whichever way they are stored. They are always in a CountedTree,
// in order of score. While they are few that is one leaf in the key record; a spread set has pages,
// and also a row for each member that gives its score. SortedSetBuilder makes a whole set at once.
class SortedSetValue {
 public:
  static constexpr uint64_t kMaxPackedMembers = 128;
  static constexpr size_t kMaxPackedBytes = 4096;

  // Fails if the key holds another type. A missing key is an empty set that does not exist.
  static absl::StatusOr<SortedSetValue> Open(Edit& edit, std::string_view key);
  // The key is a sorted set, or is missing.
  explicit SortedSetValue(Entry entry);
  // Makes `tree`, with its member rows if it has an id, the value of a key of any type. An empty
  // tree erases the key.
  static void SaveTree(const CountedTree& tree, Entry& entry, Millis deadline);

  Entry& entry() { return entry_; }
  bool exists() const { return entry_.exists(); }
  uint64_t size() const;

  std::optional<double> Score(std::string_view member) const;
  // How many members precede this one, whether or not it is in the set.
  uint64_t RankOf(std::string_view member, double score) const;
  // `reverse` is the direction in which the range will be read. No score is NaN.
  RankSpan Select(const ZSelection& range, bool reverse = false) const;
  // Each returns false if `visit` did, and `visit` may not change the set.
  bool Walk(RankSpan ranks, bool reverse, ScoredVisitor visit) const;
  bool ForEach(ScoredVisitor visit) const { return Walk({0, size()}, /*reverse=*/false, visit); }
  // Visits about `count` members, and returns the next cursor. Ignores what `visit` returns.
  uint64_t Scan(uint64_t cursor, uint64_t count, ScoredVisitor visit) const;

  // Call Save() after these three. `old` is what Score() gives, and `score` is not NaN.
  void Put(std::string_view member, std::optional<double> old, double score);
  bool Remove(std::string_view member);
  void RemoveRanks(RankSpan ranks);
  // Writes the key record if it has changed, or erases it if the set is empty.
  void Save();

  absl::Status Verify() const;
  // Rewrites the set from the leaves of its score index, which mends the member rows.
  void Rebuild();

 private:
  bool packed() const { return tree_.state().id == 0; }
  MemberRows members() const;
  void Spread();
  void RebuildWithout(RankSpan ranks);
  RankSpan SelectLex(const LexRange& range, bool reverse) const;
  RankSpan SelectLexAcrossScores(const LexRange& range, bool reverse) const;
  double ScoreAt(uint64_t rank) const;

  Entry entry_;
  CountedTree tree_;
  // Counted when first needed.
  mutable std::optional<uint64_t> size_;
  bool unsaved_ = false;
};

}  // namespace scoria
