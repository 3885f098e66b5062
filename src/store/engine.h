#pragma once

#include "store/directory.h"
#include "store/key_locks.h"
#include "store/reclaimer.h"
#include "store/snapshot.h"
#include "store/statistics.h"
#include "store/store.h"
#include "store/sweeper.h"
#include "store/write_back.h"
#include "util/worker.h"

namespace scoria::store {

// The parts of an open store. Only src/store sees them; other folders use Store and Edit.
struct Engine {
  Engine(Store& store, Directory locked, Options chosen, Store::Hooks given);

  absl::Status Open();
  // Stops the background work and leaves nothing to replay. Due even if Open() failed.
  void Close();

  Millis Now() const;
  void Log(LogLevel level, std::string_view message) const;
  // Waits while the backlog is full.
  absl::Status Admit(bool may_wait);
  // Sets off the background work that a published edit calls for.
  void AfterPublish(const Tally& tally);
  // Runs `step` of background work; a failure is logged, and the step tried again later.
  Worker::Rest Guarded(std::string_view name, absl::FunctionRef<Worker::Rest()> step);

  Store& store;
  const Directory directory;
  const Options options;
  const Store::Hooks hooks;
  const Budget budget;
  uint64_t hash_seed = 0;
  std::atomic<Millis> clock_floor = 0;
  std::atomic<uint64_t> keys_expired = 0;
  std::atomic<uint64_t> write_stalls = 0;
  LookupCounts lookups;
  // Ids of open edits that have rows in the backlog. Such an edit may hold no lock.
  std::atomic<int64_t> ids_spilled = 0;
  // Set while the row cache cannot be trusted, because a failed write could not be undone.
  std::atomic<bool> unreadable = false;

  KeyLocks locks;
  RowCache cache;
  Backlog backlog;
  Garbage garbage;
  Snapshots snapshots;
  std::unique_ptr<Rocks> rocks;
  std::optional<Committer> committer;
  std::optional<WriteBack> write_back;
  Sweeper sweeper;
  Reclaimer reclaimer;

 private:
  absl::Status Initialize();
  // `reopen` asks for RocksDB to be opened afresh first.
  absl::Status Reload(bool reopen);
  Worker::Rest KeepWritingBack();
  absl::Status TakeBackgroundError();
  Worker::Rest TryToResume();

  std::atomic<bool> reload_due_ = false;
  // Passes an error of RocksDB's own threads to the writer.
  std::mutex background_mutex_;
  absl::Status background_error_;
  bool resume_due_ = false;
  std::chrono::steady_clock::time_point next_reopen_;
  std::chrono::milliseconds reopen_delay_{0};
  bool opened_ = false;
  // Starts at a count that cannot occur, so that opening is not taken for idleness.
  uint64_t groups_at_last_step_ = std::numeric_limits<uint64_t>::max();
  Worker writer_;
  Worker syncer_;
};

}  // namespace scoria::store
