#pragma once

#include <limits>

#include "scoria/common.h"

namespace scoria {

struct ScoredMember {
  std::string member;
  double score = 0;

  friend bool operator==(const ScoredMember&, const ScoredMember&) = default;
};

struct ScoredView {
  std::string_view member;
  double score = 0;
};

using ScoredVisitor = absl::FunctionRef<bool(std::string_view member, double score)>;

// An end of a sorted set: its lowest scores or its highest.
enum class ZEnd { kMin, kMax };

struct ZAddOptions {
  // Whether the member has to be in the set.
  When when = When::kAlways;
  // Which way an existing score may move: GT and LT.
  enum class Direction { kAny, kUp, kDown } direction = Direction::kAny;
};

struct ZAddResult {
  uint64_t added = 0;
  // Members that got another score.
  uint64_t updated = 0;
};

struct RankAndScore {
  uint64_t rank = 0;
  double score = 0;
};

// Both ends are included, and negative ones count from the end.
struct RankRange {
  int64_t first = 0;
  int64_t last = -1;
};

struct ScoreRange {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool exclude_min = false;
  bool exclude_max = false;
};

struct LexBound {
  enum class Kind { kIncluded, kExcluded, kBelowAll, kAboveAll } kind;  // [ ( - +
  std::string_view member = {};
};

// Members in byte order. Meaningful only in a set whose scores are all equal.
struct LexRange {
  LexBound min = {LexBound::Kind::kBelowAll};
  LexBound max = {LexBound::Kind::kAboveAll};
};

using ZSelection = std::variant<RankRange, ScoreRange, LexRange>;

struct ZRangeOptions {
  // From the highest score down. A RankRange then counts from there; `min` and `max` stay as named.
  bool reverse = false;
  // Skips this many members, at no cost, and then gives at most `limit`.
  uint64_t offset = 0;
  uint64_t limit = std::numeric_limits<uint64_t>::max();
};

struct ZPopped {
  std::string key;
  std::vector<ScoredMember> members;
};

struct ScoredPage {
  // For the next call. Zero when the scan is complete.
  uint64_t cursor = 0;
  std::vector<ScoredMember> members;
};

enum class ZOperation { kUnion, kInter, kDiff };

// A difference keeps the scores of its first key, and ignores these.
struct ZCombineOptions {
  // One factor for each key, or none.
  absl::Span<const double> weights = {};
  // With kCount a member scores the sum of the weights of the keys that hold it.
  enum class Aggregate { kSum, kMin, kMax, kCount } aggregate = Aggregate::kSum;
};

// Sets whose members are ordered by a score, and then by their bytes. A missing key is an empty
// set, and a set that becomes empty is deleted. NaN is refused, and -0 is stored as 0.
//
// Finding a rank, a score or the start of a range takes O(log n), wherever in the set it is.
class SortedSets {
 public:
  explicit SortedSets(const Context& context) : context_(context) {}

  // ZADD. Members that `options` rule out are skipped, and counted nowhere. InvalidArgument if a
  // score is NaN. O(log n) for each member.
  absl::StatusOr<ZAddResult> ZAdd(std::string_view key, absl::Span<const ScoredView> members,
                                  ZAddOptions options = {});
  // ZINCRBY and ZADD INCR. Returns the sum, or nullopt if `options` forbid the change. A missing
  // member counts as 0. Fails if the sum is NaN.
  absl::StatusOr<std::optional<double>> ZIncrBy(std::string_view key, std::string_view member,
                                                double delta, ZAddOptions options = {});
  // ZREM. Returns how many of the members existed.
  absl::StatusOr<uint64_t> ZRem(std::string_view key, Names members);
  // ZREMRANGEBYRANK, ZREMRANGEBYSCORE and ZREMRANGEBYLEX. Returns how many were removed. Costs the
  // lesser of what goes and what stays.
  absl::StatusOr<uint64_t> ZRemRange(std::string_view key, const ZSelection& range);

  // ZPOPMIN and ZPOPMAX: removes up to `count` members, outermost first.
  absl::StatusOr<std::vector<ScoredMember>> ZPop(std::string_view key, ZEnd end,
                                                 uint64_t count = 1);
  // Removes only those that it visits. `visit` may not use the database.
  absl::Status ZPopEach(std::string_view key, ZEnd end, uint64_t count, ScoredVisitor visit);
  // ZMPOP: ZPop() from the first of `keys` that exists. nullopt if none does.
  absl::StatusOr<std::optional<ZPopped>> ZMPop(Names keys, ZEnd end, uint64_t count = 1);

  // ZCARD.
  absl::StatusOr<uint64_t> ZCard(std::string_view key);
  // ZSCORE and ZMSCORE. nullopt if the member or the key is missing. O(1) for each member.
  absl::StatusOr<std::optional<double>> ZScore(std::string_view key, std::string_view member);
  absl::StatusOr<std::vector<std::optional<double>>> ZMScore(std::string_view key, Names members);
  // ZRANK and ZREVRANK. The member at `from` has rank 0. nullopt if the member or the key is
  // missing. O(log n).
  absl::StatusOr<std::optional<RankAndScore>> ZRank(std::string_view key, std::string_view member,
                                                    ZEnd from = ZEnd::kMin);
  // ZCOUNT and ZLEXCOUNT, in O(log n).
  absl::StatusOr<uint64_t> ZCount(std::string_view key, const ZSelection& range);

  // ZRANGE, ZREVRANGE, ZRANGEBYSCORE, ZREVRANGEBYSCORE, ZRANGEBYLEX and ZREVRANGEBYLEX. O(log n),
  // plus the members returned.
  absl::StatusOr<std::vector<ScoredMember>> ZRange(std::string_view key, const ZSelection& range,
                                                   ZRangeOptions options = {});
  absl::Status ZRangeEach(std::string_view key, const ZSelection& range, ZRangeOptions options,
                          ScoredVisitor visit);
  // ZRANGESTORE. Replaces `destination`, whatever its type, and returns its size.
  absl::StatusOr<uint64_t> ZRangeStore(std::string_view destination, std::string_view source,
                                       const ZSelection& range, ZRangeOptions options = {});

  // ZRANDMEMBER: up to `count` different members, or if it is negative, -`count` independent draws.
  // Every member is equally likely. OutOfRange for more than 10,000,000 independent draws.
  absl::StatusOr<std::vector<ScoredMember>> ZRandMember(std::string_view key, int64_t count = 1);
  absl::Status ZRandMemberEach(std::string_view key, int64_t count, ScoredVisitor visit);
  // ZSCAN, starting with cursor 0. A member that exists throughout is returned. Cursors never
  // expire.
  absl::StatusOr<ScoredPage> ZScan(std::string_view key, uint64_t cursor,
                                   const ScanOptions& options = {});

  // ZUNION, ZINTER and ZDIFF, in order of score. A plain set is an input whose scores are 1. The
  // Each and Store forms need only a few megabytes, whatever the size of inputs and result. They
  // read the inputs, for an intersection only as many members of each as the smallest has, and sort
  // the result. InvalidArgument with no key, a weight that is NaN, or the wrong number of weights.
  absl::StatusOr<std::vector<ScoredMember>> ZCombine(ZOperation operation, Names keys,
                                                     const ZCombineOptions& options = {});
  absl::Status ZCombineEach(ZOperation operation, Names keys, const ZCombineOptions& options,
                            ScoredVisitor visit);
  // ZUNIONSTORE, ZINTERSTORE and ZDIFFSTORE. Replaces `destination`, and returns its size.
  absl::StatusOr<uint64_t> ZCombineStore(ZOperation operation, std::string_view destination,
                                         Names keys, const ZCombineOptions& options = {});
  // ZINTERCARD. Stops counting at `limit`, unless that is zero.
  absl::StatusOr<uint64_t> ZInterCard(Names keys, uint64_t limit = 0);

 private:
  const Context& context_;
};

}  // namespace scoria
