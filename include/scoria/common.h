#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "scoria/options.h"

// What all families of commands share.
//
// A failure is a status, whose message is Redis's error text; a call that fails changes nothing.
// Absence is nullopt, never a failure. Keys, fields and values are any bytes.
//
// A method whose name ends in Each streams its result, from one consistent state, until `visit`
// returns false. The views that `visit` gets are valid only during that visit. It may use the
// database, unless the method says otherwise. It runs with the keys' locks held, so a slow visitor
// holds up other calls: give it a Snapshot to read.
//
// In a transaction, a visitor may not write the keys that are being read, nor use those that are
// being popped or delivered from. Such a call fails with FailedPrecondition: in any numbered
// database, and also if it takes all keys, as FlushDb and Eval do. Collect first, and write after.
namespace scoria {

// The database, and perhaps the transaction or snapshot, that a handle works on.
struct Context;

using Names = absl::Span<const std::string_view>;
using NameValue = std::pair<std::string_view, std::string_view>;
using Visitor = absl::FunctionRef<bool(std::string_view)>;

enum class When { kAlways, kIfAbsent, kIfPresent };  // no flag, NX, XX

enum class KeyType { kString, kList, kSet, kSortedSet, kHash, kStream };
// As TYPE replies: "string", "zset" and so on.
std::string_view TypeName(KeyType type);

struct KeepTtl {};
struct NoExpiry {};
// What a write does to a deadline: clear it, set it from now, set it, or leave it. A duration of
// zero or less is InvalidArgument, as is a Deadline at or before the epoch; for the fields of a
// hash, see Hashes.
using Expiry = std::variant<NoExpiry, std::chrono::milliseconds, Deadline, KeepTtl>;

// The options of EXPIRE and its kin. No deadline counts as later than any.
struct ExpireIf {
  When has_deadline = When::kAlways;
  enum class Direction { kAny, kLater, kEarlier } direction = Direction::kAny;  // GT, LT
};

// Of a key or a hash field that exists.
struct Lifetime {
  std::optional<Deadline> deadline = {};
  // By the database's clock; zero if there is no deadline.
  std::chrono::milliseconds left = {};
};

struct ScanOptions {
  // A glob pattern, as in KEYS. Applied after `count`, so a page may be empty.
  std::optional<std::string_view> match = {};
  // Roughly how many elements one call looks at.
  uint64_t count = 10;
};

// Whether a call failed because a key holds another type.
bool IsWrongType(const absl::Status& status);

}  // namespace scoria
