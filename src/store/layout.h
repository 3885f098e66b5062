#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "util/blob.h"
#include "util/bytes.h"
#include "util/hash.h"

// Where rows live. docs/format.md describes every byte.
namespace scoria::store {

inline constexpr int kDatabases = 16;

// Names a keyspace or a spread collection, and is never used twice. Zero is no id.
using Id = uint64_t;
// Numbers the commit groups, in the order in which they are logged.
using Ticket = uint64_t;
// Unix time in milliseconds. As a deadline, zero means none.
using Millis = int64_t;
inline constexpr Millis kNever = std::numeric_limits<Millis>::max();

// A RocksDB column family. The numbers are stored.
enum class Family : uint8_t {
  kSystem,
  kJournal,
  kKeys,
  kExpiry,
  kList,
  kHash,
  kSet,
  kZSetMembers,
  kZSetScores,
  kChunks,
  kHll,
  kStream,
  kHeaders,
};
inline constexpr std::array<std::string_view, 13> kFamilyNames = {
    "default",      "journal",     "keys",   "expiry", "list",   "hash",   "set",
    "zset_members", "zset_scores", "chunks", "hll",    "stream", "headers"};

// A number of bytes for each family.
using FamilyBytes = std::array<int64_t, kFamilyNames.size()>;

// The families in which a collection's id may own rows.
inline constexpr std::array kElementFamilies = {
    Family::kExpiry,     Family::kList,   Family::kHash, Family::kSet,   Family::kZSetMembers,
    Family::kZSetScores, Family::kChunks, Family::kHll,  Family::kStream};

// Rows of this size go to blob files, which compaction does not rewrite.
inline constexpr size_t kMinBlobBytes = size_t{16} << 10;

// Whether a row's first version is put straight into its family, in its group's WriteBatch. That
// spares a large value its copy in the journal's tables. It suits chunks alone: one is never
// deleted, so no earlier group can name the row and undo it when the journal is replayed. And one
// that is inserted lies past its string's end, out of sight if its group fails.
inline bool SkipsJournal(Family family, size_t bytes) {
  return family == Family::kChunks && bytes >= kMinBlobBytes;
}

// Owners of the rows of Family::kSystem.
enum SystemTable : Id {
  kStateTable,    // the hash seed, and the catalog as of the last checkpoint
  kLiveTable,     // id -> its keyspace. Compaction drops the rows of any id that is not here
  kRetiredTable,  // id -> kRetired or kBuilding: the reclaimer's queue
  kSharedTable,   // name -> value, for what belongs to no database, such as function libraries
};
inline constexpr Id kFirstId = 16;
inline constexpr std::string_view kRetired = "r";
inline constexpr std::string_view kBuilding = "b";

// A row's address. In RocksDB its key is the big-endian owner, then the suffix.
struct RowKey {
  Family family;
  Id owner;
  std::string_view suffix;

  friend auto operator<=>(const RowKey&, const RowKey&) = default;
  uint64_t Hash(uint64_t seed) const {
    const uint64_t place = owner * kFamilyNames.size() + static_cast<uint64_t>(family);
    return StableHash(suffix, seed + place * 0x9E3779B97F4A7C15ULL);
  }
};

inline constexpr RowKey kSeedRow{Family::kSystem, kStateTable, "seed"};
inline constexpr RowKey kCheckpointRow{Family::kSystem, kStateTable, "checkpoint"};

// Splits a RocksDB key.
inline RowKey DecodeRowKey(Family family, std::string_view stored) {
  ByteReader reader(stored);
  const Id owner = reader.TakeBig64();
  return {family, owner, reader.rest()};
}

inline std::string EncodeRowKey(Id owner, std::string_view suffix) {
  std::string stored;
  stored.reserve(Big64::kSize + suffix.size());
  AppendBig64(stored, owner);
  return stored += suffix;
}

// One owner's rows whose suffixes are in [from, to).
struct Range {
  Family family;
  Id owner;
  std::string from = {};
  std::optional<std::string> to = {};  // nullopt: to the owner's last row
  bool reverse = false;

  bool Contains(std::string_view suffix) const { return suffix >= from && (!to || suffix < *to); }
  // Whether a walk of this range meets `a` before `b`.
  bool Precedes(std::string_view a, std::string_view b) const { return reverse ? b < a : a < b; }
  // Narrows the range to what a walk meets after `suffix`.
  void SkipThrough(std::string_view suffix) {
    if (reverse) {
      to = suffix;
    } else {
      from.assign(suffix).push_back('\0');
    }
  }
};

// The least suffix above all that start with `prefix`, or nullopt if there is none.
inline std::optional<std::string> PrefixEnd(std::string prefix) {
  while (!prefix.empty() && prefix.back() == '\xff') prefix.pop_back();
  if (prefix.empty()) return std::nullopt;
  prefix.back() = static_cast<char>(static_cast<uint8_t>(prefix.back()) + 1);
  return prefix;
}

// A change that RocksDB does not have yet. A null value is a deletion.
struct PendingRow {
  std::string suffix;
  Blob value;
};

}  // namespace scoria::store
