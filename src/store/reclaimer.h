#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <vector>

#include "store/layout.h"
#include "util/worker.h"

namespace scoria::store {

struct Engine;

// Gives back the disk space of retired ids. Once a retirement is synced and older than every
// snapshot, the id leaves the table of live ids, which lets compaction drop its rows; where enough
// such rows have gathered, a compaction is asked for. So it is where values were overwritten by
// much smaller ones, which RocksDB itself would take for little change.
class Reclaimer {
 public:
  explicit Reclaimer(Engine& engine) : engine_(engine) {}

  // Retires what a crash left half built, then works through the queue in the background.
  void Start();
  void Stop() { worker_.Stop(); }
  void NoteRetirement();
  // For rows that have been written back. From one thread only.
  void NoteShrinkage(const FamilyBytes& bytes);

  // Works through the queue in the calling thread, as far as open snapshots allow.
  void ReclaimAll();

 private:
  // The dead rows of one family that no compaction has been asked to drop.
  struct Debt {
    uint64_t bytes = 0;
    Id first = std::numeric_limits<Id>::max();
    Id last = 0;
  };

  // The first ids from `from` on whose rows of `table` hold `value`.
  std::vector<Id> Select(SystemTable table, std::string_view value, Id from);
  void Write(SystemTable table, const std::vector<Id>& ids, const Blob& value);
  // Returns false if a snapshot is in the way.
  bool ReclaimQueue();
  void Kill(const std::vector<Id>& ids);
  void PayDebts();
  // Returns false if a snapshot is in the way.
  bool CompactShrunken();
  // Returns whether the debt was worth it.
  bool Pay(Family family, const Debt& debt);

  Engine& engine_;
  std::mutex mutex_;
  // Ids whose retirement only the snapshots numbered below `waiting_for_` can have missed.
  std::vector<Id> waiting_;
  uint64_t waiting_for_ = 0;
  std::array<Debt, kFamilyNames.size()> debts_;
  std::array<std::atomic<int64_t>, kFamilyNames.size()> shrinkage_ = {};
  Worker worker_;
};

}  // namespace scoria::store
