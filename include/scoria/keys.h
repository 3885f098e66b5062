#pragma once

#include "scoria/common.h"

namespace scoria {

struct KeyScanOptions {
  // A glob pattern. Only keys that start with its literal prefix are looked at.
  std::optional<std::string_view> match = {};
  // Roughly how many keys one call looks at.
  uint64_t count = 10;
  std::optional<KeyType> type = {};
};

struct KeyPage {
  // For the next call. Zero when the scan is complete.
  uint64_t cursor = 0;
  std::vector<std::string> keys;
};

struct CopyOptions {
  // The target's database, if not the source's.
  std::optional<int> db = {};
  bool replace = false;
};

// Keys of any type, their deadlines, and whole databases. Deleting, renaming and moving a key, and
// flushing a database, take constant time whatever they hold.
//
// KeysEach, RandomKey, DbSize, FlushDb, FlushAll and SwapDb lock every key, so in a transaction
// they need Db::TransactAll(). A database's number outside 0 to 15 is OutOfRange.
class Keys {
 public:
  explicit Keys(const Context& context) : context_(context) {}

  // DEL and UNLINK. Returns how many keys existed.
  absl::StatusOr<uint64_t> Del(Names keys);
  // EXISTS and TOUCH. A key that is named twice counts twice.
  absl::StatusOr<uint64_t> Exists(Names keys);
  // TYPE. nullopt if the key is missing.
  absl::StatusOr<std::optional<KeyType>> Type(std::string_view key);
  // RENAME. NotFound if `from` is missing.
  absl::Status Rename(std::string_view from, std::string_view to);
  // RENAMENX. Returns false if `to` exists. NotFound if `from` is missing.
  absl::StatusOr<bool> RenameNx(std::string_view from, std::string_view to);
  // COPY. Returns false if `from` is missing, or if `to` exists and may not be replaced.
  // InvalidArgument if they are one key of one database. O(elements), in bounded memory.
  absl::StatusOr<bool> Copy(std::string_view from, std::string_view to, CopyOptions options = {});
  // MOVE. Returns false if the key is missing here or exists there. InvalidArgument if `db` is this
  // database.
  absl::StatusOr<bool> Move(std::string_view key, int db);

  // EXPIRE, PEXPIRE, EXPIREAT and PEXPIREAT. A time that has passed deletes the key. Returns false
  // if the key is missing or the condition fails.
  absl::StatusOr<bool> Expire(std::string_view key, std::chrono::milliseconds ttl,
                              ExpireIf condition = {});
  absl::StatusOr<bool> ExpireAt(std::string_view key, Deadline deadline, ExpireIf condition = {});
  // PERSIST. Returns whether there was a deadline to lift.
  absl::StatusOr<bool> Persist(std::string_view key);
  // TTL, PTTL, EXPIRETIME and PEXPIRETIME. nullopt if the key is missing.
  absl::StatusOr<std::optional<Lifetime>> Ttl(std::string_view key);

  // SCAN, in byte order, starting with cursor 0. A key that exists throughout is returned. The
  // latest 65,536 unused cursors are remembered; any other starts again from the beginning.
  absl::StatusOr<KeyPage> Scan(uint64_t cursor, const KeyScanOptions& options = {});
  // KEYS, in byte order. Holds up all other calls, so `visit` may not use the database.
  absl::Status KeysEach(std::string_view pattern, Visitor visit);
  // RANDOMKEY. nullopt if the database is empty. Every key can come up, but in a large database not
  // equally often.
  absl::StatusOr<std::optional<std::string>> RandomKey();

  // DBSIZE. Exact: keys that have expired are not counted. O(1), plus the keys that have expired
  // and are not yet swept.
  absl::StatusOr<uint64_t> DbSize();
  // FLUSHDB and FLUSHALL.
  absl::Status FlushDb();
  absl::Status FlushAll();
  // SWAPDB, in O(1). Handles keep their numbers, and so see the other data.
  absl::Status SwapDb(int a, int b);

 private:
  const Context& context_;
};

}  // namespace scoria
