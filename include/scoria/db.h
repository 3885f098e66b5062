#pragma once

#include <filesystem>
#include <memory>

#include "scoria/changes.h"
#include "scoria/commands.h"
#include "scoria/options.h"
#include "scoria/statistics.h"
#include "scoria/value.h"

namespace scoria {

// The commands of one atomic unit of work. They see each other's writes and one frozen clock. A
// command that fails leaves nothing behind, and the transaction may go on. For one thread only.
class Transaction : public Commands {
 public:
  using Commands::Commands;

  // SELECT: runs `body` on another numbered database, as part of this transaction. The keys that
  // are locked are locked in all databases. If `body` fails, only its own writes are undone.
  absl::Status Select(int db, absl::FunctionRef<absl::Status(Transaction&)> body);
};
using TransactionBody = absl::FunctionRef<absl::Status(Transaction&)>;

// The data and the clock as they were at one moment. Reads take no lock; writes and scripts fail
// with FailedPrecondition. Any number of threads may share one. It keeps the directory open, and
// keeps on disk all that is overwritten or deleted while it lives.
class Snapshot : public Commands {
 public:
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  // SELECT: another numbered database at the same moment.
  absl::StatusOr<std::unique_ptr<Snapshot>> Select(int db);

  struct State;
  explicit Snapshot(std::unique_ptr<State> state);

 private:
  std::unique_ptr<State> state_;
};

// An optimistic transaction: watch keys, read them and compute with no lock held, then write only
// if none has changed. Expiry, FLUSHDB and SWAPDB are changes; a write that changes nothing is not.
// It keeps the directory open. For one thread at a time.
class WatchedKeys {
 public:
  WatchedKeys(const WatchedKeys&) = delete;
  WatchedKeys& operator=(const WatchedKeys&) = delete;
  ~WatchedKeys();

  // Db::Transact() over the watched keys and `other_keys`. Returns false, without running `body`,
  // if a watched key has changed, be it by an earlier call of this. To retry, watch again.
  absl::StatusOr<bool> Transact(Names other_keys, TransactionBody body);

  struct State;
  explicit WatchedKeys(std::unique_ptr<State> state);

 private:
  std::unique_ptr<State> state_;
};

// An open database directory, working on one of its 16 numbered databases. Any number of threads
// may share one. The directory closes with the last handle on it, of whatever kind.
class Db : public Commands {
 public:
  static constexpr int kDatabases = 16;

  // Works on database 0. Fails, changing nothing, if the directory is in use, holds something else
  // or has a newer format.
  static absl::StatusOr<std::unique_ptr<Db>> Open(const std::filesystem::path& dir,
                                                  Options options = {});
  Db(const Db&) = delete;
  Db& operator=(const Db&) = delete;
  ~Db();

  // SELECT: a handle on another numbered database of the same directory.
  absl::StatusOr<std::unique_ptr<Db>> Select(int db);

  // Runs `body` once with `keys` locked. It may touch no other key, and may not use this Db.
  // Commits if `body` returns OK, and otherwise writes nothing (EXEC, by contrast, never rolls
  // back).
  absl::Status Transact(Names keys, TransactionBody body);
  // The same with every key locked, so all other calls wait.
  absl::Status TransactAll(TransactionBody body);
  // WATCH. O(keys).
  absl::StatusOr<std::unique_ptr<WatchedKeys>> Watch(Names keys);

  // Runs `body`, whose calls do not wait for the disk, and then waits once for them all. This is no
  // transaction: each call locks and commits by itself, and stays if `body` fails. A crash may keep
  // only the first few, so act on their results only once this has returned OK. For one thread.
  absl::Status Batch(absl::FunctionRef<absl::Status(Commands&)> body);

  // All other calls wait while the most recent writes reach RocksDB, so this is for long reads; a
  // few keys are read together more cheaply by Transact().
  absl::StatusOr<std::unique_ptr<Snapshot>> TakeSnapshot();

  // Calls `callback` for each later change to any of the numbered databases, expiry included. It
  // runs on a thread of its own, after the change is logged and with no locks held, so it may use
  // the database; it must not throw. The changes of one key come in order.
  Subscription OnChange(ChangeCallback callback);

  // Makes every call that has returned survive power loss, whatever Options::fsync says.
  absl::Status Sync();
  // Rewrites the files without expired and deleted data. This also happens by itself, in time.
  absl::Status Compact();
  // Makes `destination`, which is missing or empty, a database with every write that has returned.
  // Other calls carry on. It appears only when whole; on one file system it shares files by links.
  absl::Status Backup(const std::filesystem::path& destination);
  // Counts of keys, memory, cache hits and background work. Waits for no key and reads no data.
  DbStatistics Statistics() const;

  struct State;
  explicit Db(std::unique_ptr<State> state);
  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace scoria
