#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

#include "store/backlog.h"
#include "store/rocks.h"
#include "store/staging.h"
#include "store/tally.h"

namespace scoria::store {

// Group commit. Edits are published to the row cache and the open group; whoever first waits for
// that group logs it, as one WriteBatch, while the next one fills.
class Committer {
 public:
  // A point in the journal, and the catalog as it stood there.
  struct Position {
    Ticket ticket = 0;
    Catalog catalog;
  };

  // `on_failure` is told when writing stops; Restart() and Resume() are then due.
  Committer(Rocks& rocks, RowCache& cache, Backlog& backlog, Fsync fsync,
            std::function<void(const absl::Status&)> on_failure);

  // Makes the rows visible, consuming their values. The caller holds their keys' locks.
  absl::StatusOr<Ticket> Publish(Staging& staging, const Tally& tally);
  // Returns when the group is in the log, and synced if the policy is kAlways.
  absl::Status Await(Ticket ticket);
  bool IsLogged(Ticket ticket) const {
    return ticket == 0 || (ticket <= logged_ && ticket > lost_through_);
  }
  Ticket logged() const { return logged_; }
  Ticket lost_through() const { return lost_through_; }
  // Makes everything published so far survive power loss.
  absl::Status Sync();

  // The group of the latest edit, after any Publish() that has begun.
  Ticket latest();
  Catalog catalog();
  // Stable while any key lock is held.
  Id KeyspaceOf(int db) const { return keyspace_ids_[db].load(std::memory_order_relaxed); }
  Id NewId() { return next_id_++; }

  // Returns the last closed group. No later group refers to a row's version up to there, so the
  // journal can be cut at that point once the backlog has been written back.
  Position BeginPass();
  // By how much each family's rows have shrunk since the last call; deletions do not count.
  FamilyBytes TakeShrinkage();
  uint64_t groups_logged() const { return groups_logged_; }
  uint64_t bytes_logged() const { return bytes_logged_; }

  Fsync fsync() const { return fsync_; }
  void set_fsync(Fsync fsync) { fsync_ = fsync; }

  // Fails every group that is not logged, and refuses later edits.
  void Fail(const absl::Status& cause);
  // OK, or why edits are refused.
  absl::Status failure();
  // Continues from what the journal held, with the cache and backlog rebuilt to match.
  void Restart(const Position& position);
  void Resume();

 private:
  struct GroupRow {
    Slot* slot;
    Blob base;  // the version that the journal has, if it may be patched
  };
  struct LostGroups {
    Ticket first;
    Ticket last;
    absl::Status cause;
  };

  void AddToOpenGroup(Staging& staging);
  void ShareKeyspaceIds();
  Ticket CloseGroup();
  // These three need the turn to log.
  void LogOpenGroup();
  void ShrinkGroup();
  void FailUnlogged(const absl::Status& cause);
  void WithTurn(std::unique_lock<std::mutex>& lock, absl::FunctionRef<void()> work);

  Rocks& rocks_;
  RowCache& cache_;
  Backlog& backlog_;
  std::atomic<Fsync> fsync_;
  const std::function<void(const absl::Status&)> on_failure_;
  std::atomic<Id> next_id_ = kFirstId;

  // Those of the catalog, apart from its counts, which writers keep changing.
  alignas(64) std::array<std::atomic<Id>, kDatabases> keyspace_ids_ = {};

  SmallLock commit_lock_;
  Catalog catalog_;
  std::vector<GroupRow> open_rows_;
  Ticket open_ = 1;
  bool torn_ = false;
  Ticket latest_ = 0;
  Position closed_;
  Ticket pass_start_ = 0;
  absl::Status failure_;
  std::vector<LostGroups> lost_;
  FamilyBytes shrinkage_ = {};

  // One thread at a time has the turn to log.
  std::mutex turn_mutex_;
  std::condition_variable turn_ended_;
  std::atomic<bool> turn_taken_ = false;
  std::string group_;
  Rocks::Batch batch_;
  std::atomic<Ticket> logged_ = 0;
  std::atomic<Ticket> synced_ = 0;
  std::atomic<Ticket> lost_through_ = 0;
  std::atomic<uint64_t> groups_logged_ = 0;
  std::atomic<uint64_t> bytes_logged_ = 0;
};

}  // namespace scoria::store
