#include "types/sorted_set_value.h"

#include <cmath>

#include "types/errors.h"
#include "types/score_entry.h"
#include "types/slice.h"
#include "types/sorted_set_builder.h"

namespace scoria {
namespace {

using store::Family;
using Kind = LexBound::Kind;

// Deletions stay in memory until they commit, while a rebuilt set does not. So beyond this many
// bytes of them, a rebuild is chosen even if it is up to kRebuildBias times the work.
constexpr uint64_t kManyRemovedBytes = uint64_t{4} << 20;
constexpr uint64_t kBytesPerDeletion = 128;
constexpr uint64_t kRebuildBias = 16;

bool RebuildBeatsRemoving(const SortedSetValue& set, RankSpan ranks) {
  const uint64_t survivors = set.size() - ranks.count;
  if (survivors < ranks.count) return true;
  if (survivors >= ranks.count * kRebuildBias) return false;
  uint64_t bytes = 0;
  return !set.Walk(ranks, /*reverse=*/false, [&](std::string_view member, double) {
    bytes += kBytesPerDeletion + member.size();
    return bytes <= kManyRemovedBytes;
  });
}

CountedTree TreeOf(const Entry& entry) {
  CountedTree::State state{.id = entry.header().id};
  ByteReader body(entry.body());
  if (state.id != 0) {
    state.height = body.TakeByte();
    state.next_page = body.TakeVarint();
  }
  state.root = body.rest();
  return {entry.edit(), Family::kZSetScores, state, entry.bytes()};
}

Blob MemberRow(double score) { return Blob(Big64(EncodeScore(score)).view()); }
double ScoreInRow(std::string_view row) { return DecodeScore(ByteReader(row).TakeBig64()); }

RankSpan Between(uint64_t first, uint64_t end) { return {first, std::max(first, end) - first}; }

RankSpan SelectRanks(RankRange range, uint64_t size, bool reverse) {
  const auto [first, count] = SliceOf(size, range.first, range.last);
  return {reverse ? size - first - count : first, count};
}

// Whether `member` lies on the inner side of a lower bound, or of an upper one.
bool Passes(std::string_view member, const LexBound& bound, bool is_upper) {
  if (bound.kind == Kind::kBelowAll) return !is_upper;
  if (bound.kind == Kind::kAboveAll) return is_upper;
  if (member == bound.member) return bound.kind == Kind::kIncluded;
  return (member < bound.member) == is_upper;
}

}  // namespace

absl::StatusOr<SortedSetValue> SortedSetValue::Open(Edit& edit, std::string_view key) {
  Entry entry(edit, key);
  if (!entry.Admits(store::Type::kZSet)) return errors::WrongType();
  return SortedSetValue(std::move(entry));
}

SortedSetValue::SortedSetValue(Entry entry) : entry_(std::move(entry)), tree_(TreeOf(entry_)) {}

void SortedSetValue::SaveTree(const CountedTree& tree, Entry& entry, Millis deadline) {
  const CountedTree::State& state = tree.state();
  const store::Header header{.type = store::Type::kZSet, .deadline = deadline, .id = state.id};
  if (state.root.empty()) {
    entry.Erase();
  } else if (state.id == 0) {
    entry.Save(header, {state.root});
  } else {
    const auto height = static_cast<char>(state.height);
    entry.Save(header, {{&height, 1}, Varint(state.next_page).view(), state.root});
  }
}

MemberRows SortedSetValue::members() const {
  return {entry_.edit(), Family::kZSetMembers, tree_.state().id};
}

uint64_t SortedSetValue::size() const {
  if (!size_) size_ = tree_.Count();
  return *size_;
}

std::optional<double> SortedSetValue::Score(std::string_view member) const {
  if (!packed()) {
    const MemberRows rows = members();
    const Blob row = rows.Find(rows.KeyOf(member));
    return row ? std::optional(ScoreInRow(row.view())) : std::nullopt;
  }
  entry_.edit().Charge(1 + tree_.state().root.size() / 1024);
  for (ByteReader leaf(tree_.state().root); !leaf.done();) {
    const std::string_view entry = leaf.TakeSized();
    // Members of one set tend to start alike, so the last byte tells most of them apart.
    if (entry.size() == Big64::kSize + member.size() &&
        (member.empty() || entry.back() == member.back()) && entry.ends_with(member)) {
      return ScoreEntry::Decode(entry).score;
    }
  }
  return std::nullopt;
}

uint64_t SortedSetValue::RankOf(std::string_view member, double score) const {
  return tree_.CountBelow(ScoreEntry(member, score).view());
}

double SortedSetValue::ScoreAt(uint64_t rank) const {
  double found = 0;
  Walk({rank, 1}, /*reverse=*/false, [&](std::string_view, double score) {
    found = score;
    return true;
  });
  return found;
}

RankSpan SortedSetValue::Select(const ZSelection& range, bool reverse) const {
  if (const auto* ranks = std::get_if<RankRange>(&range)) {
    return SelectRanks(*ranks, size(), reverse);
  }
  if (const auto* lex = std::get_if<LexRange>(&range)) return SelectLex(*lex, reverse);
  const auto& scores = std::get<ScoreRange>(range);
  const auto count_below = [&](double score, bool or_equal) {
    return tree_.CountBelow(Big64(EncodeScore(score) + (or_equal ? 1 : 0)).view());
  };
  return Between(count_below(scores.min, scores.exclude_min),
                 count_below(scores.max, !scores.exclude_max));
}

RankSpan SortedSetValue::SelectLex(const LexRange& range, bool reverse) const {
  if (size() == 0) return {};
  const double score = ScoreAt(0);
  if (packed() && score != ScoreAt(size() - 1)) return SelectLexAcrossScores(range, reverse);
  // The least string above a member is that member and a zero byte.
  const auto rank = [&](const LexBound& bound, Kind lies_after_member) -> uint64_t {
    if (bound.kind == Kind::kBelowAll) return 0;
    if (bound.kind == Kind::kAboveAll) return size();
    if (bound.kind != lies_after_member) return RankOf(bound.member, score);
    return RankOf(std::string(bound.member) + '\0', score);
  };
  return Between(rank(range.min, Kind::kExcluded), rank(range.max, Kind::kIncluded));
}

// Redis promises nothing here, but for a small set its answer is repeatable and gets relied on: the
// run that starts at the first member past the near bound and stops at the far one.
RankSpan SortedSetValue::SelectLexAcrossScores(const LexRange& range, bool reverse) const {
  const auto passes_at = [&](uint64_t rank, const LexBound& bound, bool is_upper) {
    return Walk({rank, 1}, /*reverse=*/false,
                [&](std::string_view member, double) { return Passes(member, bound, is_upper); });
  };
  if (!passes_at(size() - 1, range.min, false) || !passes_at(0, range.max, true)) return {};
  const LexBound& near = reverse ? range.max : range.min;
  const LexBound& far = reverse ? range.min : range.max;
  uint64_t skipped = 0;
  uint64_t count = 0;
  Walk({0, size()}, reverse, [&](std::string_view member, double) {
    const bool before = count == 0 && !Passes(member, near, reverse);
    if (!before && !Passes(member, far, !reverse)) return false;
    ++(before ? skipped : count);
    return true;
  });
  return {reverse ? size() - skipped - count : skipped, count};
}

bool SortedSetValue::Walk(RankSpan ranks, bool reverse, ScoredVisitor visit) const {
  return tree_.Walk(ranks.first, ranks.count, reverse, [&](std::string_view entry) {
    const ScoredView scored = ScoreEntry::Decode(entry);
    return visit(scored.member, scored.score);
  });
}

uint64_t SortedSetValue::Scan(uint64_t cursor, uint64_t count, ScoredVisitor visit) const {
  if (!packed()) {
    return members().Scan(cursor, count, [&](std::string_view member, std::string_view row) {
      visit(member, ScoreInRow(row));
    });
  }
  ForEach([&](std::string_view member, double score) {
    visit(member, score);
    return true;
  });
  return 0;
}

void SortedSetValue::Put(std::string_view member, std::optional<double> old, double score) {
  const ScoreEntry entry(member, score);
  if (old) {
    unsaved_ |= tree_.Replace(ScoreEntry(member, *old).view(), entry.view());
  } else {
    if (packed() && (size() >= kMaxPackedMembers ||
                     tree_.state().root.size() + entry.view().size() > kMaxPackedBytes)) {
      Spread();
    }
    tree_.Insert({entry.view()});
    if (size_) ++*size_;
    unsaved_ = true;
  }
  if (packed()) return;
  const MemberRows rows = members();
  if (old) {
    rows.Put(rows.KeyOf(member), MemberRow(score));
  } else {
    rows.Insert(rows.KeyOf(member), MemberRow(score));
  }
}

void SortedSetValue::Spread() {
  tree_.SpreadUnder(entry_.edit().NewId());
  const MemberRows rows = members();
  ForEach([&](std::string_view member, double score) {
    rows.Insert(rows.KeyOf(member), MemberRow(score));
    return true;
  });
}

bool SortedSetValue::Remove(std::string_view member) {
  const std::optional<double> score = Score(member);
  if (!score) return false;
  tree_.Erase(ScoreEntry(member, *score).view());
  if (!packed()) members().Erase(members().KeyOf(member));
  if (size_) --*size_;
  unsaved_ = true;
  return true;
}

void SortedSetValue::RemoveRanks(RankSpan ranks) {
  if (ranks.count == 0) return;
  const uint64_t survivors = size() - ranks.count;
  if (!packed()) {
    if (RebuildBeatsRemoving(*this, ranks)) {
      RebuildWithout(ranks);
      return;
    }
    const MemberRows rows = members();
    Walk(ranks, /*reverse=*/false, [&](std::string_view member, double) {
      rows.Erase(rows.KeyOf(member));
      return true;
    });
  }
  tree_.EraseRanks(ranks.first, ranks.count);
  size_ = survivors;
  unsaved_ = true;
}

void SortedSetValue::Rebuild() { RebuildWithout({}); }

void SortedSetValue::RebuildWithout(RankSpan ranks) {
  // The entry retires only the id that it has saved.
  if (tree_.state().id != entry_.header().id) entry_.edit().Retire(tree_.state().id);
  SortedSetBuilder builder(entry_.edit());
  builder.AddFrom(*this, {0, ranks.first});
  builder.AddFrom(*this, Between(ranks.first + ranks.count, size()));
  size_ = builder.SaveAs(entry_, entry_.header().deadline);
  tree_ = TreeOf(entry_);
  unsaved_ = false;
}

void SortedSetValue::Save() {
  if (!std::exchange(unsaved_, false)) return;
  const CountedTree::State& state = tree_.state();
  // Packing again at well below the limits keeps a set from going back and forth.
  if (!packed() && state.height == 0 && state.root.size() <= kMaxPackedBytes / 4 &&
      size() <= kMaxPackedMembers / 2) {
    Rebuild();
  } else {
    SaveTree(tree_, entry_, entry_.header().deadline);
  }
}

absl::Status SortedSetValue::Verify() const {
  SCORIA_RETURN_IF_ERROR(tree_.Verify());
  if (exists() && size() == 0) return absl::DataLossError("a sorted set is empty");
  if (packed() && size() > kMaxPackedMembers) {
    return absl::DataLossError("a packed sorted set has too many members");
  }
  // Entries are distinct, so a member that occurs twice has one score that Score() does not give.
  const bool agree = ForEach([&](std::string_view member, double score) {
    return Score(member) == score && !(score == 0 && std::signbit(score));
  });
  if (!agree) return absl::DataLossError("a member's score is not the one in the score index");
  return packed() ? absl::OkStatus() : members().Verify(size());
}

}  // namespace scoria
