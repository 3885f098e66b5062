#pragma once

#include <atomic>
#include <mutex>

#include "store/layout.h"
#include "util/worker.h"

namespace scoria::store {

class Edit;
struct Engine;

// The keys of database `db` that exist now: its count, less those that have expired and are not yet
// swept. `edit` has a scope of everything.
int64_t CountLiveKeys(Edit& edit, int db);

// Walks the expiry index, removing keys and hash fields as their deadlines pass.
class Sweeper {
 public:
  explicit Sweeper(Engine& engine) : engine_(engine) {}

  void Start();
  void Stop() { worker_.Stop(); }

  // Called for each published edit that adds to the index.
  void NoteDeadline(Millis deadline);
  // No entry of the index is earlier.
  Millis EarliestDeadline() const;

  // Removes everything that is due, in the calling thread.
  void SweepDue();
  // Lets compaction drop the expired keys that are waiting to be swept.
  void AdvanceHorizon();

 private:
  Worker::Rest Step();
  // Returns the earliest deadline that is left, or `until` if there is none before it.
  Millis SweepDatabase(int db, Id keyspace, Millis from, Millis now, Millis until);
  void SweepEntry(Edit& edit, std::string_view suffix);

  Engine& engine_;
  std::mutex sweep_mutex_;
  // Every entry that the last pass could see is at or after `floor_`. Seeking there skips the
  // tombstones of all that was swept. `noted_` is the earliest entry added since.
  std::atomic<Millis> floor_ = 0;
  std::atomic<Millis> noted_ = kNever;
  // How far a pass looks for the next entry. Entries that were moved leave tombstones ahead.
  Millis lookahead_ = 0;
  Worker worker_;
};

}  // namespace scoria::store
