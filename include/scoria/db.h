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
};

// An open database directory, working on one of its 16 numbered databases. Any number of threads
// may share one. The directory closes when its last Db is destroyed.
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
  absl::Status Transact(Names keys, absl::FunctionRef<absl::Status(Transaction&)> body);
  // The same with every key locked, so all other calls wait.
  absl::Status TransactAll(absl::FunctionRef<absl::Status(Transaction&)> body);

  // Runs any data command by name, and returns what a RESP2 client would get. An error reply is a
  // failed status.
  absl::StatusOr<Value> Execute(Names command);

  // Calls `callback` for each later change to any of the numbered databases, expiry included. It
  // runs on a thread of its own, after the change is logged and with no locks held, so it may use
  // the database; it must not throw. The changes of one key come in order.
  Subscription OnChange(ChangeCallback callback);

  // Makes every call that has returned survive power loss, whatever Options::fsync says.
  absl::Status Sync();
  // Rewrites the files without expired and deleted data. This also happens by itself, in time.
  absl::Status Compact();
  // Counts of keys, memory, cache hits and background work. Waits for no key and reads no data.
  DbStatistics Statistics() const;

  struct State;
  explicit Db(std::unique_ptr<State> state);
  State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace scoria
