#pragma once

#include <limits>

#include "scoria/common.h"

namespace scoria {

// A test of a string's present value: IFEQ, IFNE, IFDEQ and IFDNE.
struct ValueTest {
  enum class Kind { kEqual, kNotEqual, kDigestEqual, kDigestNotEqual } kind;
  // A value, or 16 hexadecimal digits as Digest() gives them.
  std::string_view operand;
};

struct SetOptions {
  When when = When::kAlways;
  // By default any deadline is cleared.
  Expiry expiry = {};
  // A missing key passes only the two "not equal" tests.
  std::optional<ValueTest> test = {};
};

struct MSetOptions {
  // Has to hold for every key.
  When when = When::kAlways;
  Expiry expiry = {};
};

template <class Number>
struct IncrExOptions {
  Number lower = std::numeric_limits<Number>::lowest();
  Number upper = std::numeric_limits<Number>::max();
  // A sum outside the bounds becomes the nearer bound. Otherwise it changes nothing at all.
  bool saturate = false;
  Expiry expiry = KeepTtl{};
  // ENX: a deadline that the key already has stays.
  bool keep_existing_deadline = false;
};

template <class Number>
struct Incremented {
  Number value;
  // How far the value moved: zero if the sum was refused.
  Number applied;
};

struct CommonSubsequence {
  // Bytes of it that are adjacent in both strings.
  struct Match {
    uint64_t first_offset;
    uint64_t second_offset;
    uint64_t length;
  };
  std::string bytes;
  // From the last to the first.
  std::vector<Match> matches;
};

// Strings of up to 512 MB, and the counters kept in them. Long strings are stored in chunks, so
// Append, GetRange and SetRange cost only what they touch. A write past the limit is OutOfRange.
class Strings {
 public:
  explicit Strings(const Context& context) : context_(context) {}

  // GET. nullopt if the key is missing or has expired.
  absl::StatusOr<std::optional<std::string>> Get(std::string_view key);
  // GET without the copy. Returns false, and does not call `use`, if the key is missing.
  absl::StatusOr<bool> GetView(std::string_view key, absl::FunctionRef<void(std::string_view)> use);
  // GETEX. nullopt, with nothing changed, if the key is missing. A deadline that has passed deletes
  // the key.
  absl::StatusOr<std::optional<std::string>> GetEx(std::string_view key, Expiry expiry);
  // GETDEL. Returns the value that it deleted, or nullopt if the key is missing.
  absl::StatusOr<std::optional<std::string>> GetDel(std::string_view key);
  // MGET. A key of another type gives nullopt, like a missing one.
  absl::StatusOr<std::vector<std::optional<std::string>>> MGet(Names keys);
  absl::Status MGetEach(Names keys, absl::FunctionRef<bool(std::optional<std::string_view>)> visit);

  // SET, SETNX, SETEX and PSETEX, over a key of any type. Returns false, having changed nothing, if
  // a condition fails.
  absl::StatusOr<bool> Set(std::string_view key, std::string_view value,
                           const SetOptions& options = {});
  // GETSET, and SET with GET. Returns the old value, whether or not the conditions held.
  absl::StatusOr<std::optional<std::string>> GetSet(std::string_view key, std::string_view value,
                                                    const SetOptions& options = {});
  // MSET, MSETNX and MSETEX. Sets all keys and returns true, or sets none.
  absl::StatusOr<bool> MSet(absl::Span<const NameValue> pairs, const MSetOptions& options = {});
  // DELEX. Returns whether the key existed and passed the test.
  absl::StatusOr<bool> DelEx(std::string_view key, ValueTest test);
  // DIGEST: the value's XXH3 hash, as 16 hexadecimal digits. nullopt if the key is missing.
  // O(length).
  absl::StatusOr<std::optional<std::string>> Digest(std::string_view key);

  // STRLEN. Zero for a missing key.
  absl::StatusOr<uint64_t> StrLen(std::string_view key);
  // APPEND. A missing key starts empty. Returns the new length.
  absl::StatusOr<uint64_t> Append(std::string_view key, std::string_view tail);
  // GETRANGE and SUBSTR. Both ends are included, and negative ones count from the end. Empty if the
  // key is missing.
  absl::StatusOr<std::string> GetRange(std::string_view key, int64_t first, int64_t last);
  // SETRANGE. Pads with zeros, which take no space. Returns the new length.
  absl::StatusOr<uint64_t> SetRange(std::string_view key, uint64_t offset, std::string_view bytes);

  // INCR, DECR, INCRBY and DECRBY. Returns the sum; a missing key counts as 0. InvalidArgument if
  // the value is not a 64-bit integer, and OutOfRange on overflow.
  absl::StatusOr<int64_t> IncrBy(std::string_view key, int64_t delta);
  // INCRBYFLOAT. Returns the sum as it is stored. InvalidArgument if the value is not a number, and
  // OutOfRange if the sum is not finite.
  absl::StatusOr<std::string> IncrByFloat(std::string_view key, long double delta);
  // INCREX: an increment within bounds, which may also set the deadline. A missing key counts as 0.
  // A sum outside the bounds is no failure; see IncrExOptions. InvalidArgument if the value is not
  // a finite number of that kind or `lower` is above `upper`; OutOfRange if `delta` is not finite
  // or the step to a bound overflows.
  absl::StatusOr<Incremented<int64_t>> IncrEx(std::string_view key, int64_t delta,
                                              const IncrExOptions<int64_t>& options = {});
  absl::StatusOr<Incremented<long double>> IncrExFloat(
      std::string_view key, long double delta, const IncrExOptions<long double>& options = {});

  // LCS. A missing key is an empty string. Time and memory grow with the product of the lengths,
  // each plus one; above 2^27 it is refused with ResourceExhausted.
  absl::StatusOr<CommonSubsequence> Lcs(std::string_view first_key, std::string_view second_key);

 private:
  const Context& context_;
};

}  // namespace scoria
