#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "scoria/options.h"
#include "store/catalog.h"
#include "store/record.h"

namespace rocksdb {
class FileSystem;
}

namespace scoria::store {

class Entry;
class Observer;
class Snapshot;
struct Engine;

// An open database directory: rows, locks, the log and the background work. Data is read and
// written through an Edit. Thread-safe.
class Store {
 public:
  struct Hooks {
    // Outlives the store.
    Observer* observer = nullptr;
    // Removes some of the expired fields of a hash, and moves its field deadline on if it got all.
    std::function<void(Entry&)> sweep_fields = {};
    // For tests: stands in for the disk under RocksDB.
    std::shared_ptr<rocksdb::FileSystem> file_system = {};
    // For tests and offline tools: false leaves expired keys to lookups and compaction.
    bool sweep = true;
    // For a check: no id counts as dead, since the table of live ids may be what is damaged.
    bool keep_rows = false;
  };

  static absl::StatusOr<std::unique_ptr<Store>> Open(const std::filesystem::path& path,
                                                     Options options, Hooks hooks);
  ~Store();

  const std::filesystem::path& path() const;
  Millis Now() const;
  uint64_t hash_seed() const;
  // Each database's counts at this moment.
  Keyspaces keyspaces() const;

  // For hints, since these take no key lock and do not wait, and may be out of date at once.
  Id KeyspaceOf(int db) const;
  // All zeros unless the key's record is in the row cache.
  Header CachedHeader(Id keyspace, std::string_view key) const;
  // Starts fetching `rows`: from memory, or with `from_disk` from the disk.
  void Prefetch(absl::Span<const RowKey> rows, bool from_disk);

  // Returns when the group is as durable as the fsync policy promises, logging it if no other
  // thread is. After an error the group's edits are undone, but may yet appear after a restart.
  absl::Status Await(Ticket ticket);
  bool IsLogged(Ticket ticket) const;
  // The latest group that failed to be logged, or zero.
  Ticket LastLost() const;
  // Whether Await() should take microseconds: it has no sync to make and no stall to sit out.
  bool AwaitIsQuick() const;
  // Makes every committed edit survive power loss.
  absl::Status Sync();
  Fsync fsync() const;
  void set_fsync(Fsync fsync);

  // A view of all databases. Writers wait while the last of the backlog is written back.
  absl::StatusOr<std::shared_ptr<const Snapshot>> TakeSnapshot();
  // Writes everything back to table files.
  absl::Status Flush();
  // Flushes, then rewrites every table without its expired and dead rows.
  absl::Status Compact();
  // Makes `destination`, which is missing or empty, a database with every edit committed so far.
  // It appears only when whole. On the same file system, table files are shared by hard links.
  absl::Status Backup(const std::filesystem::path& destination);

  Engine& engine() const { return *engine_; }

 private:
  Store();
  std::unique_ptr<Engine> engine_;
};

}  // namespace scoria::store
