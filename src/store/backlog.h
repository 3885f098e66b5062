#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "store/row_cache.h"

namespace scoria::store {

// Lists the rows that are published and that RocksDB does not have yet, by owner. Their values are
// in the row cache. Rows are put in order only when a range read or a write-back asks.
class Backlog {
 public:
  // One owner's rows in one family.
  using Place = std::pair<Family, Id>;

  explicit Backlog(RowCache& cache);
  ~Backlog();

  // Accounts for a write to the row cache.
  void Add(const RowCache::Replaced& write);

  // The first `limit` rows that a walk of `range` meets. If there is much to sort first and
  // `may_wait` is false, raises WouldBlock.
  std::vector<PendingRow> Window(const Range& range, size_t limit, bool may_wait);

  bool Has(const Place& place) { return Find(place) != nullptr; }
  // Every place that has rows, in order.
  std::vector<Place> Places();
  // The first `limit` slots of `range`. They stay valid until they are given to Release(), which
  // only one thread at a time may be about to do.
  std::vector<Slot*> Slots(const Range& range, size_t limit);
  // Takes `slots`, a run of one place that has been written back, off the list, unless they have
  // changed since. `dead` says that their owner is gone.
  void Release(const Place& place, absl::Span<Slot* const> slots, bool dead);

  // The memory that the rows pin.
  size_t bytes() const { return static_cast<size_t>(bytes_.load(std::memory_order_relaxed)); }
  // Grows whenever rows leave. An iterator made at an earlier epoch may lack those rows.
  uint64_t epoch() const { return epoch_; }

  void Clear();

 private:
  struct Run;
  struct alignas(64) Shard {
    SmallLock lock;
    absl::flat_hash_map<Place, std::shared_ptr<Run>> runs;
  };

  Shard& ShardOf(const Place& place) { return shards_[place.second % shards_.size()]; }
  std::shared_ptr<Run> Find(const Place& place);
  template <class Visit>
  void Walk(const Range& range, size_t limit, bool may_wait, Visit&& visit);

  RowCache& cache_;
  std::array<Shard, 32> shards_;
  std::atomic<int64_t> bytes_ = 0;
  std::atomic<uint64_t> epoch_ = 0;
};

}  // namespace scoria::store
