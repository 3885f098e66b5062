#pragma once

#include "scoria/common.h"

namespace scoria {

// A field and its value.
using HashField = std::pair<std::string, std::string>;
using FieldVisitor = absl::FunctionRef<bool(std::string_view field, std::string_view value)>;
// Gets nullopt for a field that is missing.
using FieldValueVisitor = absl::FunctionRef<bool(std::optional<std::string_view> value)>;

struct HashPage {
  // For the next call. Zero when the scan is complete.
  uint64_t cursor = 0;
  std::vector<HashField> fields;
};

struct HSetOptions {
  // FNX or FXX. Has to hold for every field.
  When when = When::kAlways;
  // By default the fields' deadlines are cleared.
  Expiry expiry = {};
};

// What became of one field. The numbers are Redis's replies.
enum class FieldExpired { kMissing = -2, kConditionFailed = 0, kDeadlineSet = 1, kDeleted = 2 };
enum class FieldPersisted { kMissing = -2, kHadNoDeadline = -1, kDeadlineLifted = 1 };

// Maps from fields to values. A missing key is an empty hash, and a hash goes with its last field.
// As in Redis, a small hash lists its fields in order of insertion; a large one has no useful
// order. Work on one field takes the same time at any size.
//
// A field may have a deadline of its own, up to 2^46 - 1 ms after the epoch. A time that is
// negative or later than that is InvalidArgument, and one that has passed deletes the field.
class Hashes {
 public:
  explicit Hashes(const Context& context) : context_(context) {}

  // HSET and HMSET. Returns how many fields are new. Clears the deadlines of the fields.
  absl::StatusOr<uint64_t> HSet(std::string_view key, absl::Span<const NameValue> fields);
  absl::StatusOr<uint64_t> HSet(std::string_view key, std::string_view field,
                                std::string_view value);
  // HSETNX. Returns false if the field exists.
  absl::StatusOr<bool> HSetNx(std::string_view key, std::string_view field, std::string_view value);
  // HSETEX. Sets all fields and returns true, or sets none.
  absl::StatusOr<bool> HSetEx(std::string_view key, absl::Span<const NameValue> fields,
                              const HSetOptions& options);
  // HDEL. Returns how many fields existed.
  absl::StatusOr<uint64_t> HDel(std::string_view key, Names fields);
  // HINCRBY. Returns the sum; a missing field counts as 0. InvalidArgument if the value is not a
  // 64-bit integer, and OutOfRange on overflow. Keeps the field's deadline, as does the next.
  absl::StatusOr<int64_t> HIncrBy(std::string_view key, std::string_view field, int64_t delta);
  // HINCRBYFLOAT. Returns the sum as it is stored. InvalidArgument if the value is not a number or
  // `delta` is not finite, and OutOfRange if the sum is not finite.
  absl::StatusOr<std::string> HIncrByFloat(std::string_view key, std::string_view field,
                                           long double delta);

  // HGET. nullopt if the field is missing or has expired.
  absl::StatusOr<std::optional<std::string>> HGet(std::string_view key, std::string_view field);
  // HMGET.
  absl::StatusOr<std::vector<std::optional<std::string>>> HMGet(std::string_view key, Names fields);
  absl::Status HMGetEach(std::string_view key, Names fields, FieldValueVisitor visit);
  // HGETDEL. Returns the values that the fields had.
  absl::StatusOr<std::vector<std::optional<std::string>>> HGetDel(std::string_view key,
                                                                  Names fields);
  // HGETEX. Returns the values, and changes the deadlines of the fields that exist.
  absl::StatusOr<std::vector<std::optional<std::string>>> HGetEx(std::string_view key, Names fields,
                                                                 const Expiry& expiry);
  // HEXISTS.
  absl::StatusOr<bool> HExists(std::string_view key, std::string_view field);
  // HSTRLEN. Zero for a missing field.
  absl::StatusOr<uint64_t> HStrLen(std::string_view key, std::string_view field);
  // HLEN. Exact: fields that have expired are not counted. O(1), plus the fields that have expired
  // and are not yet swept.
  absl::StatusOr<uint64_t> HLen(std::string_view key);

  // HGETALL, HKEYS and HVALS. O(fields); only the Each form is bounded in memory.
  absl::StatusOr<std::vector<HashField>> HGetAll(std::string_view key);
  absl::Status HGetAllEach(std::string_view key, FieldVisitor visit);
  absl::StatusOr<std::vector<std::string>> HKeys(std::string_view key);
  absl::StatusOr<std::vector<std::string>> HVals(std::string_view key);
  // HSCAN, starting with cursor 0. A field that is there throughout is returned. Cursors never
  // lapse.
  absl::StatusOr<HashPage> HScan(std::string_view key, uint64_t cursor,
                                 const ScanOptions& options = {});
  // HRANDFIELD. Every field has the same chance. nullopt if the key is missing.
  absl::StatusOr<std::optional<std::string>> HRandField(std::string_view key);
  // Up to `count` distinct fields; or, if it is negative, -`count` fields that may repeat.
  // OutOfRange below -10,000,000.
  absl::Status HRandFieldEach(std::string_view key, int64_t count, FieldVisitor visit);

  // HEXPIRE, HPEXPIRE, HEXPIREAT and HPEXPIREAT.
  absl::StatusOr<std::vector<FieldExpired>> HExpire(std::string_view key, Names fields,
                                                    std::chrono::milliseconds ttl,
                                                    ExpireIf condition = {});
  absl::StatusOr<std::vector<FieldExpired>> HExpireAt(std::string_view key, Names fields,
                                                      Deadline deadline, ExpireIf condition = {});
  // HPERSIST.
  absl::StatusOr<std::vector<FieldPersisted>> HPersist(std::string_view key, Names fields);
  // HTTL, HPTTL, HEXPIRETIME and HPEXPIRETIME. nullopt for a field that is missing.
  absl::StatusOr<std::vector<std::optional<Lifetime>>> HTtl(std::string_view key, Names fields);

 private:
  const Context& context_;
};

}  // namespace scoria
