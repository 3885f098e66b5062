#include "scoria/sorted_sets.h"

#include "commands/call.h"
#include "commands/members.h"
#include "commands/sorted_set_add.h"
#include "commands/sorted_set_pop.h"
#include "commands/sorted_set_ranges.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

using enum RangeBy;
using enum ZOperation;

// How a list of members shows their scores.
enum class Scores { kNone, kFlat, kPaired };

Scores ScoresIf(const Call& call, bool wanted) {
  if (!wanted) return Scores::kNone;
  return call.reply.resp3() ? Scores::kPaired : Scores::kFlat;
}

absl::Status ReplyMembers(Call& call, Scores scores,
                          absl::FunctionRef<absl::Status(ScoredVisitor)> each) {
  Reply& reply = call.reply;
  const Reply::Mark start = reply.mark();
  uint64_t members = 0;
  SCORIA_RETURN_IF_ERROR(each([&](std::string_view member, double score) {
    if (scores == Scores::kPaired) reply.Array(2);
    reply.Bulk(member);
    if (scores != Scores::kNone) reply.Double(score);
    ++members;
    return true;
  }));
  reply.CloseArray(start, scores == Scores::kFlat ? 2 * members : members);
  return absl::OkStatus();
}

void ReplyScore(Reply& reply, std::optional<double> score) {
  score ? reply.Double(*score) : reply.Null();
}

struct ZAddFlags : AddFlags {
  bool gt = false;
  bool lt = false;
  bool incr = false;

  bool TakeAny(Args& args) {
    return Take(args) || TakeFlag(args, "GT", gt) || TakeFlag(args, "LT", lt) ||
           TakeFlag(args, "INCR", incr);
  }

  absl::StatusOr<ZAddOptions> Options() const {
    if (nx && xx) return errors::Invalid("XX and NX options at the same time are not compatible");
    if (int{nx} + int{gt} + int{lt} > 1) {
      return errors::Invalid("GT, LT, and/or NX options at the same time are not compatible");
    }
    ZAddOptions options{.when = when()};
    if (gt || lt) {
      options.direction = gt ? ZAddOptions::Direction::kUp : ZAddOptions::Direction::kDown;
    }
    return options;
  }
};

// ZADD and ZINCRBY.
template <bool kIncrements>
absl::Status Add(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  ZAddFlags flags;
  flags.incr = kIncrements;
  while (flags.TakeAny(args)) {
  }
  if (args.done() || args.left() % 2 != 0) return errors::Syntax();
  SCORIA_ASSIGN_OR_RETURN(const ZAddOptions options, flags.Options());
  if (flags.incr && args.left() > 2) {
    return errors::Invalid("INCR option supports a single increment-element pair");
  }
  absl::InlinedVector<ScoredView, 8> members;
  while (!args.done()) {
    const double score = args.Double();
    members.push_back({args.Bytes(), score});
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  auto sets = call.As<SortedSets>();
  if (flags.incr) {
    SCORIA_ASSIGN_OR_RETURN(const std::optional<double> sum,
                            sets.ZIncrBy(key, members[0].member, members[0].score, options));
    ReplyScore(call.reply, sum);
  } else {
    SCORIA_ASSIGN_OR_RETURN(const ZAddResult result, sets.ZAdd(key, members, options));
    call.reply.Count(flags.Counted(result));
  }
  return absl::OkStatus();
}

absl::Status Rem(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.Integer(call.As<SortedSets>().ZRem(key, call.args.Rest()));
}

// The commands of the form `key min max` that reply with a number.
template <RangeBy kBy, auto kMethod>
absl::Status OverRange(Call& call) {
  const Names words = call.args.Rest();
  SCORIA_ASSIGN_OR_RETURN(const ZSelection range, ParseSelection(kBy, words[1], words[2]));
  return call.Integer((call.As<SortedSets>().*kMethod)(words[0], range));
}

template <ZEnd kEnd>
absl::Status Pop(Call& call) {
  const std::string_view key = call.args.Bytes();
  if (call.args.left() > 1) return errors::Syntax();
  const bool counted = !call.args.done();
  const uint64_t count = counted ? call.args.Count() : 1;
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return ReplyMembers(
      call, counted ? ScoresIf(call, true) : Scores::kFlat,
      [&](ScoredVisitor visit) { return call.As<SortedSets>().ZPopEach(key, kEnd, count, visit); });
}

absl::Status MPop(Call& call) {
  const ZMPopRequest request = TakeZMPop(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const std::optional<ZPopped> popped,
                          call.As<SortedSets>().ZMPop(request.keys, request.end, request.count));
  ReplyZMPop(call.reply, popped);
  return absl::OkStatus();
}

absl::Status Card(Call& call) {
  return call.Integer(call.As<SortedSets>().ZCard(call.args.Bytes()));
}

absl::Status Score(Call& call) {
  const std::string_view key = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const std::optional<double> score,
                          call.As<SortedSets>().ZScore(key, call.args.Bytes()));
  ReplyScore(call.reply, score);
  return absl::OkStatus();
}

absl::Status MScore(Call& call) {
  const std::string_view key = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const auto scores, call.As<SortedSets>().ZMScore(key, call.args.Rest()));
  call.reply.Array(scores.size());
  for (const std::optional<double> score : scores) ReplyScore(call.reply, score);
  return absl::OkStatus();
}

template <ZEnd kFrom>
absl::Status Rank(Call& call) {
  const std::string_view key = call.args.Bytes();
  const std::string_view member = call.args.Bytes();
  if (call.args.left() > 1) return errors::WrongArity();
  const bool with_score = call.args.Flag("WITHSCORE");
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const auto found, call.As<SortedSets>().ZRank(key, member, kFrom));
  if (!found) {
    with_score ? call.reply.NullArray() : call.reply.Null();
    return absl::OkStatus();
  }
  if (with_score) call.reply.Array(2);
  call.reply.Count(found->rank);
  if (with_score) call.reply.Double(found->score);
  return absl::OkStatus();
}

absl::Status RangeIn(Call& call, RangeForm form) {
  const std::string_view key = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const RangeRequest request, TakeRange(call.args, form));
  return ReplyMembers(call, ScoresIf(call, request.with_scores), [&](ScoredVisitor visit) {
    return call.As<SortedSets>().ZRangeEach(key, request.range, request.options, visit);
  });
}

absl::Status Range(Call& call) { return RangeIn(call, {}); }

template <RangeBy kBy, bool kReverse>
absl::Status FixedRange(Call& call) {
  return RangeIn(call, {.by = kBy, .reverse = kReverse});
}

absl::Status RangeStore(Call& call) {
  const Names keys = call.args.Take(2);
  SCORIA_ASSIGN_OR_RETURN(const RangeRequest request, TakeRange(call.args, {.stores = true}));
  return call.Integer(
      call.As<SortedSets>().ZRangeStore(keys[0], keys[1], request.range, request.options));
}

absl::Status RandMember(Call& call) {
  const std::string_view key = call.args.Bytes();
  auto sets = call.As<SortedSets>();
  if (call.args.done()) {
    SCORIA_ASSIGN_OR_RETURN(const auto drawn, sets.ZRandMember(key, -1));
    drawn.empty() ? call.reply.Null() : call.reply.Bulk(drawn[0].member);
    return absl::OkStatus();
  }
  const int64_t count = TakeDrawCount(call.args);
  const bool with_scores = call.args.Flag("WITHSCORES");
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  if (with_scores && std::abs(count) > INT64_MAX / 2) {
    return errors::Invalid("value is out of range");
  }
  return ReplyMembers(call, ScoresIf(call, with_scores),
                      [&](ScoredVisitor visit) { return sets.ZRandMemberEach(key, count, visit); });
}

absl::Status Scan(Call& call) {
  auto sets = call.As<SortedSets>();
  const auto size = [&](std::string_view key) { return sets.ZCard(key); };
  SCORIA_ASSIGN_OR_RETURN(const MemberScan scan,
                          TakeMemberScan(call.args, /*has_values=*/false, size));
  SCORIA_ASSIGN_OR_RETURN(const ScoredPage page, sets.ZScan(scan.key, scan.cursor, scan.options));
  StartPage(call.reply, page.cursor);
  call.reply.Array(2 * page.members.size());
  for (const auto& [member, score] : page.members) {
    call.reply.Bulk(member);
    call.reply.Bulk(NumberText(score).view());
  }
  return absl::OkStatus();
}

absl::StatusOr<Names> TakeInputKeys(Call& call) {
  const int64_t count = call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.status());
  if (count < 1) {
    return errors::Invalid(
        Cat("at least 1 input key is needed for '", call.spec.name, "' command"));
  }
  const Names keys = call.args.Take(count);
  SCORIA_RETURN_IF_ERROR(call.args.status());
  return keys;
}

// Redis reports an input of the wrong type before a bad option.
absl::Status FinishAfterInputs(Call& call, Names keys) {
  if (!call.args.Finish().ok()) {
    SCORIA_RETURN_IF_ERROR(call.As<SortedSets>().ZInterCard(keys, /*limit=*/1).status());
  }
  return call.args.status();
}

ZCombineOptions::Aggregate TakeAggregate(Args& args) {
  using enum ZCombineOptions::Aggregate;
  if (args.Flag("MIN")) return kMin;
  if (args.Flag("MAX")) return kMax;
  if (args.Flag("COUNT")) return kCount;
  if (!args.Flag("SUM")) args.FailSyntax();
  return kSum;
}

absl::Status CombineInto(Call& call, ZOperation operation,
                         std::optional<std::string_view> destination) {
  Args& args = call.args;
  SCORIA_ASSIGN_OR_RETURN(const Names keys, TakeInputKeys(call));
  std::vector<double> weights;
  ZCombineOptions options;
  bool with_scores = false;
  while (!args.done()) {
    if (operation != kDiff && args.left() > keys.size() && args.Flag("WEIGHTS")) {
      weights.resize(keys.size());
      for (double& weight : weights) weight = args.Double("weight value is not a float");
      options.weights = weights;
    } else if (operation != kDiff && args.Flag("AGGREGATE")) {
      options.aggregate = TakeAggregate(args);
    } else if (!destination && args.Flag("WITHSCORES")) {
      with_scores = true;
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(FinishAfterInputs(call, keys));
  auto sets = call.As<SortedSets>();
  if (destination) return call.Integer(sets.ZCombineStore(operation, *destination, keys, options));
  return ReplyMembers(call, ScoresIf(call, with_scores), [&](ScoredVisitor visit) {
    return sets.ZCombineEach(operation, keys, options, visit);
  });
}

template <ZOperation kOperation>
absl::Status Combine(Call& call) {
  return CombineInto(call, kOperation, std::nullopt);
}

template <ZOperation kOperation>
absl::Status CombineStore(Call& call) {
  return CombineInto(call, kOperation, call.args.Bytes());
}

absl::Status InterCard(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const Names keys, TakeInputKeys(call));
  uint64_t limit = 0;
  while (call.args.left() >= 2 && call.args.Flag("LIMIT")) {
    limit = call.args.Count("LIMIT can't be negative");
  }
  SCORIA_RETURN_IF_ERROR(FinishAfterInputs(call, keys));
  return call.Integer(call.As<SortedSets>().ZInterCard(keys, limit));
}

constexpr KeySpec kCountedKeys{.count_at = 1};
constexpr KeySpec kKeyThenCountedKeys{.first = 1, .last = 1, .count_at = 2};
constexpr uint32_t kStores = kWrite | kBlind | kStore;

constexpr std::string_view kLogCost = "O(log n)";
constexpr std::string_view kRangeCost = "O(log n + returned), at any offset";
constexpr std::string_view kRemoveCost = "O(log n + the fewer of removed and kept)";
constexpr std::string_view kUnionCost = "O(inputs + result log result)";
constexpr std::string_view kInterCost = "O(smallest input x keys + result log result)";
constexpr std::string_view kDiffCost = "O(first input x keys)";
constexpr std::string_view kMixedScores =
    "Where scores differ in a large set, the answer is unspecified in both, and not the same.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"zadd", -4, kWrite | kBlind | kFast, kFirstKey, Add<false>,
     "key [NX | XX] [GT | LT] [CH] [INCR] score member [score member ...]",
     "Adds members or changes their scores.", "O(log n) for each member",
     "A score of -0 always reads back as 0; in Redis it does so only in small sets."},
    {"zincrby", 4, kWrite | kFast, kFirstKey, Add<true>, "key amount member",
     "Adds to a member's score.", kLogCost},
    {"zrem", -3, kWrite | kBlind | kFast, kFirstKey, Rem, "key member [member ...]",
     "Removes members.", "O(log n) for each member"},
    {"zremrangebyrank", 4, kWrite | kBlind, kFirstKey, OverRange<kRank, &SortedSets::ZRemRange>,
     "key first last", "Removes the members between two ranks.", kRemoveCost},
    {"zremrangebyscore", 4, kWrite | kBlind, kFirstKey, OverRange<kScore, &SortedSets::ZRemRange>,
     "key min max", "Removes the members between two scores.", kRemoveCost},
    {"zremrangebylex", 4, kWrite | kBlind, kFirstKey, OverRange<kLex, &SortedSets::ZRemRange>,
     "key min max", "Removes the members between two strings.", kRemoveCost, kMixedScores},
    {"zpopmin", -2, kWrite | kFast, kFirstKey, Pop<ZEnd::kMin>, "key [count]",
     "Removes and returns the lowest members.", "O(log n + count)"},
    {"zpopmax", -2, kWrite | kFast, kFirstKey, Pop<ZEnd::kMax>, "key [count]",
     "Removes and returns the highest members.", "O(log n + count)"},
    {"zmpop", -4, kWrite, kCountedKeys, MPop, "numkeys key [key ...] MIN | MAX [COUNT count]",
     "Pops from the first sorted set that exists.", "O(keys + log n + count)"},
    {"zcard", 2, kRead | kFast | kGlances, kFirstKey, Card, "key", "Counts the members."},
    {"zscore", 3, kRead | kFast, kFirstKey, Score, "key member", "Gets a member's score."},
    {"zmscore", -3, kRead | kFast, kFirstKey, MScore, "key member [member ...]",
     "Gets several scores.", "O(members)"},
    {"zrank", -3, kRead | kFast, kFirstKey, Rank<ZEnd::kMin>, "key member [WITHSCORE]",
     "Gets a member's place, from the lowest score.", kLogCost},
    {"zrevrank", -3, kRead | kFast, kFirstKey, Rank<ZEnd::kMax>, "key member [WITHSCORE]",
     "Gets a member's place, from the highest score.", kLogCost},
    {"zcount", 4, kRead | kFast, kFirstKey, OverRange<kScore, &SortedSets::ZCount>, "key min max",
     "Counts the members between two scores.", kLogCost},
    {"zlexcount", 4, kRead | kFast, kFirstKey, OverRange<kLex, &SortedSets::ZCount>, "key min max",
     "Counts the members between two strings.", kLogCost, kMixedScores},
    {"zrange", -4, kRead, kFirstKey, Range,
     "key from to [BYSCORE | BYLEX] [REV] [LIMIT offset count] [WITHSCORES]",
     "Lists members by rank, score or bytes.", kRangeCost},
    {"zrevrange", -4, kRead, kFirstKey, FixedRange<kRank, true>, "key first last [WITHSCORES]",
     "The old form of ZRANGE REV.", kRangeCost},
    {"zrangebyscore", -4, kRead, kFirstKey, FixedRange<kScore, false>,
     "key min max [WITHSCORES] [LIMIT offset count]", "The old form of ZRANGE BYSCORE.", kRangeCost},
    {"zrevrangebyscore", -4, kRead, kFirstKey, FixedRange<kScore, true>,
     "key max min [WITHSCORES] [LIMIT offset count]", "The old form of ZRANGE BYSCORE REV.",
     kRangeCost},
    {"zrangebylex", -4, kRead, kFirstKey, FixedRange<kLex, false>,
     "key min max [LIMIT offset count]", "The old form of ZRANGE BYLEX.", kRangeCost, kMixedScores},
    {"zrevrangebylex", -4, kRead, kFirstKey, FixedRange<kLex, true>,
     "key max min [LIMIT offset count]", "The old form of ZRANGE BYLEX REV.", kRangeCost,
     kMixedScores},
    {"zrangestore", -5, kStores, kFirstTwoKeys, RangeStore,
     "destination source from to [BYSCORE | BYLEX] [REV] [LIMIT offset count]",
     "Stores a range as a sorted set.", "O(log n + stored)"},
    {"zrandmember", -2, kRead, kFirstKey, RandMember, "key [count [WITHSCORES]]",
     "Draws members at random.", "O(log n) for each member",
     "A count below -10000000 is refused."},
    {"zscan", -3, kRead, kFirstKey, Scan, "key cursor [MATCH pattern] [COUNT count]",
     "Lists members and scores a page at a time.",
     "O(count + members removed there since the last compaction)"},
    {"zunion", -3, kRead, kCountedKeys, Combine<kUnion>,
     "numkeys key [key ...] [WEIGHTS weight ...] [AGGREGATE SUM | MIN | MAX | COUNT] [WITHSCORES]",
     "Lists the members of any of the sets.", kUnionCost},
    {"zinter", -3, kRead, kCountedKeys, Combine<kInter>,
     "numkeys key [key ...] [WEIGHTS weight ...] [AGGREGATE SUM | MIN | MAX | COUNT] [WITHSCORES]",
     "Lists the members of all of the sets.", kInterCost},
    {"zdiff", -3, kRead, kCountedKeys, Combine<kDiff>, "numkeys key [key ...] [WITHSCORES]",
     "Lists the members of only the first set.", kDiffCost},
    {"zunionstore", -4, kStores, kKeyThenCountedKeys, CombineStore<kUnion>,
     "destination numkeys key [key ...] [WEIGHTS weight ...] [AGGREGATE SUM | MIN | MAX | COUNT]",
     "Stores a union.", kUnionCost},
    {"zinterstore", -4, kStores, kKeyThenCountedKeys, CombineStore<kInter>,
     "destination numkeys key [key ...] [WEIGHTS weight ...] [AGGREGATE SUM | MIN | MAX | COUNT]",
     "Stores an intersection.", kInterCost},
    {"zdiffstore", -4, kStores, kKeyThenCountedKeys, CombineStore<kDiff>,
     "destination numkeys key [key ...]", "Stores a difference.", kDiffCost},
    {"zintercard", -3, kRead, kCountedKeys, InterCard, "numkeys key [key ...] [LIMIT limit]",
     "Counts the members of an intersection.", "O(smallest input x keys)"},
};
// clang-format on

}  // namespace

CommandGroup SortedSetCommands() { return {"sorted-set", kCommands}; }

}  // namespace scoria::commands
