#pragma once

#include <condition_variable>
#include <mutex>

#include "store/budget.h"
#include "store/committer.h"
#include "store/garbage.h"

namespace scoria::store {

// Moves logged rows from the backlog into their column families, sorted and in their latest
// version only, and cuts the journal behind them. Replay() is the way back.
class WriteBack {
 public:
  WriteBack(Rocks& rocks, RowCache& cache, Backlog& backlog, Committer& committer, Garbage& garbage,
            const Budget& budget);

  // Writes back all that was published before the call. Writers carry on meanwhile.
  absl::Status Checkpoint();
  bool CheckpointDue() const {
    return backlog_.bytes() > budget_.backlog / 2 || committer_.journal_bytes() > budget_.journal;
  }
  // Writes back the rows of one collection, whose key the caller has locked.
  absl::Status WriteOwner(Id owner);

  bool BacklogFull() const { return backlog_.bytes() > budget_.backlog; }
  // Returns when the backlog is no longer full, or cannot be written.
  absl::Status WaitForRoom();

  // Rebuilds the row cache, the backlog and the catalog from RocksDB and its journal. Nothing else
  // may be using them.
  absl::Status Replay();

 private:
  class Slice;

  absl::Status Write(absl::Span<const Backlog::Place> places);
  void ReplayGroups();

  Rocks& rocks_;
  RowCache& cache_;
  Backlog& backlog_;
  Committer& committer_;
  Garbage& garbage_;
  const Budget budget_;

  std::mutex checkpoint_mutex_;
  Ticket trimmed_ = 0;
  // Keeps an older version of a row from being written after a newer one.
  std::mutex slice_mutex_;
  std::mutex room_mutex_;
  std::condition_variable room_made_;
};

}  // namespace scoria::store
