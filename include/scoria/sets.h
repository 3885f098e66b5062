#pragma once

#include "scoria/common.h"

namespace scoria {

struct SetPage {
  // For the next call. Zero when the scan is complete.
  uint64_t cursor = 0;
  std::vector<std::string> members;
};

// Sets of strings. A missing key is an empty set, and a set goes with its last member. As in Redis,
// a small set lists its members in order of insertion, or in numeric order if all are integers; a
// large one has no useful order. Work on one member takes the same time at any size.
class Sets {
 public:
  explicit Sets(const Context& context) : context_(context) {}

  // SADD and SREM. Return how many members were added or removed.
  absl::StatusOr<uint64_t> SAdd(std::string_view key, Names members);
  absl::StatusOr<uint64_t> SRem(std::string_view key, Names members);
  // SMOVE. Returns false if `from` lacks the member.
  absl::StatusOr<bool> SMove(std::string_view from, std::string_view to, std::string_view member);

  // SCARD.
  absl::StatusOr<uint64_t> SCard(std::string_view key);
  // SISMEMBER and SMISMEMBER.
  absl::StatusOr<bool> SIsMember(std::string_view key, std::string_view member);
  absl::StatusOr<std::vector<bool>> SMIsMember(std::string_view key, Names members);
  // SMEMBERS. O(members); only the Each form is bounded in memory.
  absl::StatusOr<std::vector<std::string>> SMembers(std::string_view key);
  absl::Status SMembersEach(std::string_view key, Visitor visit);
  // SSCAN, starting with cursor 0. A member that is there throughout is returned. Cursors never
  // lapse.
  absl::StatusOr<SetPage> SScan(std::string_view key, uint64_t cursor,
                                const ScanOptions& options = {});

  // SRANDMEMBER. Every member has the same chance. nullopt if the key is missing.
  absl::StatusOr<std::optional<std::string>> SRandMember(std::string_view key);
  // Up to `count` distinct members; or, if it is negative, -`count` members that may repeat.
  // OutOfRange below -10,000,000.
  absl::Status SRandMemberEach(std::string_view key, int64_t count, Visitor visit);
  // SPOP. Removes random members. `take` may not use the database, and what it was given is removed
  // only if the call succeeds.
  absl::StatusOr<std::optional<std::string>> SPop(std::string_view key);
  absl::StatusOr<std::vector<std::string>> SPop(std::string_view key, uint64_t count);
  absl::Status SPopInto(std::string_view key, uint64_t count,
                        absl::FunctionRef<void(std::string_view)> take);

  // SINTER, which takes time by the smallest set; SUNION, by all together; and SDIFF, by the first.
  // InvalidArgument with no key.
  absl::StatusOr<std::vector<std::string>> SInter(Names keys);
  absl::StatusOr<std::vector<std::string>> SUnion(Names keys);
  absl::StatusOr<std::vector<std::string>> SDiff(Names keys);
  absl::Status SInterEach(Names keys, Visitor visit);
  absl::Status SUnionEach(Names keys, Visitor visit);
  absl::Status SDiffEach(Names keys, Visitor visit);
  // SINTERCARD. Stops counting at `limit`, unless that is zero.
  absl::StatusOr<uint64_t> SInterCard(Names keys, uint64_t limit = 0);
  // SINTERSTORE, SUNIONSTORE and SDIFFSTORE. Replace `target`, whatever its type, and return the
  // size of the result, which may be larger than memory.
  absl::StatusOr<uint64_t> SInterStore(std::string_view target, Names keys);
  absl::StatusOr<uint64_t> SUnionStore(std::string_view target, Names keys);
  absl::StatusOr<uint64_t> SDiffStore(std::string_view target, Names keys);

 private:
  const Context& context_;
};

}  // namespace scoria
