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

  // Writes back all that was published before the call. Writers carry on meanwhile. The rows skip
  // RocksDB's own log, since the journal has them.
  absl::Status WriteAll();
  bool WriteAllDue() const { return backlog_.bytes() > budget_.backlog / 2; }
  // WriteAll(), and then flushes the rows to table files and cuts the journal.
  absl::Status Checkpoint();
  bool CheckpointDue() const { return journal_bytes() > budget_.journal; }
  // Logged since the last checkpoint began.
  uint64_t journal_bytes() const {
    const uint64_t before = checkpointed_bytes_;
    return committer_.bytes_logged() - before;
  }
  // Writes back the rows of one collection. The caller is in an edit, as for the next.
  absl::Status WriteOwner(Id owner);
  // Forgets the rows of an id that is dead.
  absl::Status DiscardOwner(Id owner);

  bool BacklogFull() const { return backlog_.bytes() > budget_.backlog; }
  // Returns when the backlog is no longer full, or cannot be written.
  absl::Status WaitForRoom();

  // Rocks::Reopen(), between passes. Replay() is due next, however that ends.
  absl::Status ReopenRocks();
  // Rebuilds the row cache, the backlog and the catalog from RocksDB and its journal. Nothing else
  // may be using them. Unless it `may_write`, the backlog can outgrow its share.
  absl::Status Replay(bool may_write);

 private:
  class Slice;

  std::vector<Backlog::Place> PlacesOf(Id owner);
  absl::Status Write(absl::Span<const Backlog::Place> places, bool discard = false);
  absl::Status WritePass();
  absl::Status CutJournal();
  void ReplayGroups(bool may_write);

  Rocks& rocks_;
  RowCache& cache_;
  Backlog& backlog_;
  Committer& committer_;
  Garbage& garbage_;
  const Budget budget_;

  std::mutex pass_mutex_;
  // RocksDB has all rows up to `written_`, and table files have those up to `trimmed_`.
  std::optional<Committer::Position> written_;
  Ticket trimmed_ = 0;
  std::atomic<uint64_t> checkpointed_bytes_ = 0;
  // Keeps an older version of a row from being written after a newer one.
  std::mutex slice_mutex_;
  std::mutex room_mutex_;
  std::condition_variable room_made_;
};

}  // namespace scoria::store
