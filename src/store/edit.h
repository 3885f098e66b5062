#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "store/change.h"
#include "store/key_locks.h"
#include "store/staging.h"
#include "store/tally.h"

namespace scoria::store {

class Snapshot;
class Store;
struct Engine;

// What an edit may touch.
struct Scope {
  // Must outlive the edit.
  absl::Span<const std::string_view> keys = {};
  // A reading edit may still stage rows: it removes what has expired, and builds scratch results.
  bool writes = false;
  bool everything = false;
  // False on an event loop. Then disk reads, held locks and long work raise WouldBlock.
  bool may_wait = true;
  int db = 0;
  // Read this instead of the live data, with no locks.
  const Snapshot* snapshot = nullptr;
};

// One atomic unit of work under key locks, with one frozen clock. It reads its own writes, and
// nothing that it stages is seen by others before Commit(). Any method may raise a Fault.
//
// Three things happen by themselves. Long work narrows its locks to its very keys. A long read
// moves to a snapshot and lets its keys go. And the rows of a collection that the current savepoint
// created leave memory as they pile up, so a result may be larger than the budget.
class Edit {
 public:
  // The most that an edit may hold in memory.
  static constexpr size_t kMaxBytes = size_t{1} << 30;
  // The rows that one Prefetch() looks at.
  static constexpr size_t kMaxPrefetch = 256;

  // Undoes what was staged during its life, unless Keep() is called.
  class Savepoint {
   public:
    explicit Savepoint(Edit& edit);
    Savepoint(const Savepoint&) = delete;
    Savepoint& operator=(const Savepoint&) = delete;
    ~Savepoint();
    void Keep() { kept_ = true; }

   private:
    Edit& edit_;
    const Staging::Savepoint enclosing_;
    const Tally tally_;
    const size_t changes_;
    const size_t actions_;
    const size_t enclosing_first_id_;
    const size_t enclosing_spill_bytes_;
    const int db_;
    bool kept_ = false;
  };

  // Takes the locks.
  Edit(Store& store, const Scope& scope);
  Edit(const Edit&) = delete;
  Edit& operator=(const Edit&) = delete;
  ~Edit();

  // Publishes and unlocks. The result, even of a read, may be shown once the ticket is logged.
  absl::StatusOr<Ticket> Commit();
  // The ticket that covers all that the edit has read, for an edit that ends without Commit().
  Ticket Seen();

  Millis now();
  int db() const { return db_; }
  // Until the innermost savepoint ends.
  void Select(int db) { db_ = db; }
  const Scope& scope() const { return scope_; }
  bool MayTouch(std::string_view key) const { return snapshot_ != nullptr || held_.Covers(key); }
  // Orders the members of hashes and sets; the same for the life of the database.
  uint64_t hash_seed() const;

  // Null if there is no such row.
  Blob Get(const RowKey& key);
  // Hints that Get() is about to be called for these rows, so that the waits for memory and for the
  // disk overlap. The records of the scope's keys need no hint.
  void Prefetch(Family family, Id owner, absl::Span<const std::string_view> suffixes);
  void Put(const RowKey& key, Blob value) { Stage(key, std::move(value), /*is_new=*/false); }
  // Put, for a row that is known not to exist. If it is soon deleted, RocksDB never sees it.
  void Insert(const RowKey& key, Blob value) { Stage(key, std::move(value), /*is_new=*/true); }
  void Delete(const RowKey& key) { Stage(key, Blob(), /*is_new=*/false); }

  // An owner for the rows of a collection in the selected database. Either save it in a key's
  // header or Retire() it.
  Id NewId();
  // Discards all rows of `id`, in O(1). Entry does this for the ids of the keys that it replaces.
  void Retire(Id id);

  Id KeyspaceOf(int db) const;
  // These three need a scope of everything.
  Keyspace Counts(int db);
  void Flush(int db);
  void Swap(int a, int b);

  // Accounts for work that reads no rows, in units of about 100 ns.
  void Charge(size_t units) {
    work_ += units;
    if (work_ > work_limit_) OnLongWork();
  }
  // Moves a reading edit to a snapshot now. Returns false if the edit must keep its locks.
  bool Detach();
  // Remembers that the edit hit WouldBlock, so that it cannot commit whatever its callers do.
  void Interrupt() { interrupted_ = true; }
  bool interrupted() const { return interrupted_; }

  // Reports a change to watchers, blocked clients and subscribers, once the edit commits.
  void Notify(int db, std::string_view key, EventClass kind, std::string_view event);
  // Runs `action` at commit, under the locks, unless it is rolled back.
  void OnCommit(std::function<void(Ticket)> action) { actions_.push_back(std::move(action)); }

  Engine& engine() const { return engine_; }
  Tally& tally() { return tally_; }

 private:
  friend class Cursor;

  struct NewOwner {
    Id id;
    bool spilled = false;  // some of its rows are published, under a kBuilding mark
  };

  void Stage(const RowKey& key, Blob value, bool is_new);
  Blob Fetch(const RowKey& key);
  NewOwner* FindNewOwner(Id id);
  void Spill();
  // Forgets the ids from `first` on, and retires those that left rows behind.
  void AbandonNewOwners(size_t first) noexcept;
  void OnLongWork();
  void SetKeyspaces(int a, Id for_a, int b, Id for_b);

  Engine& engine_;
  const Scope scope_;
  KeyLocks::Held held_;
  const Snapshot* snapshot_;
  std::unique_ptr<const Snapshot> own_snapshot_;
  // The records of a detached edit's keys, which its snapshot may be too old to have.
  std::unique_ptr<Staging> detached_records_;
  int db_;
  bool interrupted_ = false;
  Millis now_ = 0;
  Ticket seen_ = 0;
  size_t work_ = 0;
  size_t work_limit_;

  Staging staging_;
  Tally tally_;
  std::vector<Change> changes_;
  std::vector<std::function<void(Ticket)>> actions_;
  std::vector<NewOwner> new_owners_;  // ascending
  // The innermost savepoint created new_owners_ from this index on, and has staged this much for
  // them.
  size_t first_spillable_ = 0;
  size_t spill_bytes_ = 0;
};

}  // namespace scoria::store
