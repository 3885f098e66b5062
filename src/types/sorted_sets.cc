#include "scoria/sorted_sets.h"

#include <cmath>

#include "absl/container/flat_hash_set.h"
#include "types/errors.h"
#include "types/member_draws.h"
#include "types/sorted_set_builder.h"
#include "util/glob.h"
#include "util/random.h"

namespace scoria {
namespace {

using OptionalScore = std::optional<double>;
using ScoredMembers = std::vector<ScoredMember>;

// A sample of more ranks than this is not held in memory, but picked during a walk.
constexpr uint64_t kMaxHeldRanks = uint64_t{1} << 18;
// Members that a walk passes in the time of one lookup by rank.
constexpr uint64_t kStepsPerLookup = 16;

// Read() or Write() for a body that takes the set at `key`.
template <class Body>
auto WithSet(const Context& context, std::string_view key, bool writes, Body&& body) {
  using Result = std::invoke_result_t<Body&, SortedSetValue&>;
  return RunFor(context, {.keys = {&key, 1}, .writes = writes}, [&](Edit& edit) -> Result {
    SCORIA_ASSIGN_OR_RETURN(SortedSetValue set, SortedSetValue::Open(edit, key));
    return body(set);
  });
}

template <class Body>
auto ReadSet(const Context& context, std::string_view key, Body&& body) {
  return WithSet(context, key, /*writes=*/false, body);
}

template <class Body>
auto WriteSet(const Context& context, std::string_view key, Body&& body) {
  return WithSet(context, key, /*writes=*/true, body);
}

auto AppendTo(ScoredMembers& members) {
  return [&members](std::string_view member, double score) {
    members.push_back({std::string(member), score});
    return true;
  };
}

absl::StatusOr<ScoredMembers> Collect(absl::FunctionRef<absl::Status(ScoredVisitor)> each) {
  ScoredMembers members;
  SCORIA_RETURN_IF_ERROR(each(AppendTo(members)));
  return members;
}

void SaveAndNotify(SortedSetValue& set, std::string_view event) {
  set.Save();
  set.entry().Notify(EventClass::kZSet, event);
  if (!set.exists()) set.entry().Notify(EventClass::kGeneric, "del");
}

bool Allows(When when, OptionalScore old) {
  return when != (old ? When::kIfAbsent : When::kIfPresent);
}

bool Allows(ZAddOptions::Direction direction, OptionalScore old, double score) {
  if (!old || direction == ZAddOptions::Direction::kAny) return true;
  return direction == ZAddOptions::Direction::kUp ? score > *old : score < *old;
}

absl::StatusOr<RankSpan> Select(const SortedSetValue& set, const ZSelection& range,
                                ZRangeOptions options = {}) {
  const auto* scores = std::get_if<ScoreRange>(&range);
  if (scores != nullptr && std::isunordered(scores->min, scores->max)) {
    return errors::Invalid("min or max is not a float");
  }
  const RankSpan all = set.Select(range, options.reverse);
  const uint64_t skipped = std::min(options.offset, all.count);
  const uint64_t count = std::min(options.limit, all.count - skipped);
  return RankSpan{all.first + (options.reverse ? all.count - skipped - count : skipped), count};
}

void Pop(SortedSetValue& set, ZEnd end, uint64_t count, ScoredVisitor visit) {
  const bool highest = end == ZEnd::kMax;
  const auto outermost = [&](uint64_t members) {
    return RankSpan{highest ? set.size() - members : 0, members};
  };
  uint64_t visited = 0;
  set.Walk(outermost(std::min(count, set.size())), highest,
           [&](std::string_view member, double score) {
             ++visited;
             return visit(member, score);
           });
  if (visited == 0) return;
  set.RemoveRanks(outermost(visited));
  SaveAndNotify(set, highest ? "zpopmax" : "zpopmin");
}

void SampleDistinct(const SortedSetValue& set, uint64_t count, ScoredVisitor visit) {
  uint64_t unseen = set.size();
  if (count > std::min(unseen / kStepsPerLookup, kMaxHeldRanks)) {
    set.Walk({0, unseen}, /*reverse=*/true, [&](std::string_view member, double score) {
      if (RandomBelow(unseen--) >= count) return true;
      return visit(member, score) && --count > 0;
    });
    return;
  }
  for (absl::flat_hash_set<uint64_t> drawn; drawn.size() < count;) {
    const uint64_t rank = RandomBelow(set.size());
    if (drawn.insert(rank).second && !set.Walk({rank, 1}, /*reverse=*/false, visit)) return;
  }
}

}  // namespace

absl::StatusOr<ZAddResult> SortedSets::ZAdd(std::string_view key,
                                            absl::Span<const ScoredView> members,
                                            ZAddOptions options) {
  return WriteSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<ZAddResult> {
    ZAddResult result;
    for (const auto& [member, score] : members) {
      if (std::isnan(score)) return errors::NotFloat();
      const OptionalScore old = set.Score(member);
      if (old == score || !Allows(options.when, old) || !Allows(options.direction, old, score)) {
        continue;
      }
      set.Put(member, old, score);
      ++(old ? result.updated : result.added);
    }
    if (result.added + result.updated > 0) SaveAndNotify(set, "zadd");
    return result;
  });
}

absl::StatusOr<OptionalScore> SortedSets::ZIncrBy(std::string_view key, std::string_view member,
                                                  double delta, ZAddOptions options) {
  return WriteSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<OptionalScore> {
    const OptionalScore old = set.Score(member);
    if (!Allows(options.when, old)) return OptionalScore();
    const double sum = old ? *old + delta : delta;
    if (std::isnan(sum)) return errors::Invalid("resulting score is not a number (NaN)");
    if (!Allows(options.direction, old, sum)) return OptionalScore();
    if (old != sum) {
      set.Put(member, old, sum);
      SaveAndNotify(set, "zincr");
    }
    return OptionalScore(sum);
  });
}

absl::StatusOr<uint64_t> SortedSets::ZRem(std::string_view key, Names members) {
  return WriteSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<uint64_t> {
    uint64_t removed = 0;
    for (const std::string_view member : members) removed += set.Remove(member) ? 1 : 0;
    if (removed > 0) SaveAndNotify(set, "zrem");
    return removed;
  });
}

absl::StatusOr<uint64_t> SortedSets::ZRemRange(std::string_view key, const ZSelection& range) {
  // In the order of ZSelection's alternatives.
  static constexpr std::string_view kEvents[] = {"zremrangebyrank", "zremrangebyscore",
                                                 "zremrangebylex"};
  return WriteSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const RankSpan ranks, Select(set, range));
    set.RemoveRanks(ranks);
    if (ranks.count > 0) SaveAndNotify(set, kEvents[range.index()]);
    return ranks.count;
  });
}

absl::StatusOr<ScoredMembers> SortedSets::ZPop(std::string_view key, ZEnd end, uint64_t count) {
  return Collect([&](ScoredVisitor visit) { return ZPopEach(key, end, count, visit); });
}

absl::Status SortedSets::ZPopEach(std::string_view key, ZEnd end, uint64_t count,
                                  ScoredVisitor visit) {
  return WriteVisiting(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(SortedSetValue set, SortedSetValue::Open(edit, key));
    Pop(set, end, count, visit);
    return absl::OkStatus();
  });
}

absl::StatusOr<std::optional<ZPopped>> SortedSets::ZMPop(Names keys, ZEnd end, uint64_t count) {
  return Write(context_, keys, [&](Edit& edit) -> absl::StatusOr<std::optional<ZPopped>> {
    for (const std::string_view key : keys) {
      SCORIA_ASSIGN_OR_RETURN(SortedSetValue set, SortedSetValue::Open(edit, key));
      if (!set.exists()) continue;
      ZPopped popped{.key = std::string(key)};
      Pop(set, end, count, AppendTo(popped.members));
      return std::optional(std::move(popped));
    }
    return std::optional<ZPopped>();
  });
}

absl::StatusOr<uint64_t> SortedSets::ZCard(std::string_view key) {
  return ReadSet(context_, key,
                 [](SortedSetValue& set) -> absl::StatusOr<uint64_t> { return set.size(); });
}

absl::StatusOr<OptionalScore> SortedSets::ZScore(std::string_view key, std::string_view member) {
  return ReadSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<OptionalScore> {
    return set.Score(member);
  });
}

absl::StatusOr<std::vector<OptionalScore>> SortedSets::ZMScore(std::string_view key,
                                                               Names members) {
  using Scores = std::vector<OptionalScore>;
  return ReadSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<Scores> {
    Scores scores;
    scores.reserve(members.size());
    for (const std::string_view member : members) scores.push_back(set.Score(member));
    return scores;
  });
}

absl::StatusOr<std::optional<RankAndScore>> SortedSets::ZRank(std::string_view key,
                                                              std::string_view member, ZEnd from) {
  using Found = std::optional<RankAndScore>;
  return ReadSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<Found> {
    const OptionalScore score = set.Score(member);
    if (!score) return Found();
    const uint64_t rank = set.RankOf(member, *score);
    return Found({from == ZEnd::kMin ? rank : set.size() - 1 - rank, *score});
  });
}

absl::StatusOr<uint64_t> SortedSets::ZCount(std::string_view key, const ZSelection& range) {
  return ReadSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const RankSpan ranks, Select(set, range));
    return ranks.count;
  });
}

absl::StatusOr<ScoredMembers> SortedSets::ZRange(std::string_view key, const ZSelection& range,
                                                 ZRangeOptions options) {
  return Collect([&](ScoredVisitor visit) { return ZRangeEach(key, range, options, visit); });
}

absl::Status SortedSets::ZRangeEach(std::string_view key, const ZSelection& range,
                                    ZRangeOptions options, ScoredVisitor visit) {
  return ReadSet(context_, key, [&](SortedSetValue& set) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const RankSpan ranks, Select(set, range, options));
    set.Walk(ranks, options.reverse, visit);
    return absl::OkStatus();
  });
}

absl::StatusOr<uint64_t> SortedSets::ZRangeStore(std::string_view destination,
                                                 std::string_view source, const ZSelection& range,
                                                 ZRangeOptions options) {
  return Write(context_, {destination, source}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const SortedSetValue set, SortedSetValue::Open(edit, source));
    SCORIA_ASSIGN_OR_RETURN(const RankSpan ranks, Select(set, range, options));
    SortedSetBuilder result(edit);
    result.AddFrom(set, ranks);
    return result.StoreResult(destination, "zrangestore");
  });
}

absl::StatusOr<ScoredMembers> SortedSets::ZRandMember(std::string_view key, int64_t count) {
  return Collect([&](ScoredVisitor visit) { return ZRandMemberEach(key, count, visit); });
}

absl::Status SortedSets::ZRandMemberEach(std::string_view key, int64_t count, ScoredVisitor visit) {
  return ReadSet(context_, key, [&](SortedSetValue& set) -> absl::Status {
    if (!set.exists()) return absl::OkStatus();
    if (count >= 0) {
      SampleDistinct(set, count, visit);
      return absl::OkStatus();
    }
    SCORIA_RETURN_IF_ERROR(CheckDrawCount(count));
    int64_t draws = -count;
    while (draws > 0 && set.Walk({RandomBelow(set.size()), 1}, /*reverse=*/false, visit)) --draws;
    return absl::OkStatus();
  });
}

absl::StatusOr<ScoredPage> SortedSets::ZScan(std::string_view key, uint64_t cursor,
                                             const ScanOptions& options) {
  return ReadSet(context_, key, [&](SortedSetValue& set) -> absl::StatusOr<ScoredPage> {
    ScoredPage page;
    page.cursor = set.Scan(cursor, options.count, [&](std::string_view member, double score) {
      const bool matches = !options.match || GlobMatch(*options.match, member);
      return matches && AppendTo(page.members)(member, score);
    });
    return page;
  });
}

absl::StatusOr<ScoredMembers> SortedSets::ZCombine(ZOperation operation, Names keys,
                                                   const ZCombineOptions& options) {
  return Collect(
      [&](ScoredVisitor visit) { return ZCombineEach(operation, keys, options, visit); });
}

}  // namespace scoria
