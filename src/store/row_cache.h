#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "store/eviction.h"
#include "util/small_lock.h"

namespace scoria::store {

// The latest version of hot rows of every family, and of all rows that RocksDB does not have yet.
// Callers hold the lock of the key that a row belongs to, so a fill cannot race a write.
class RowCache {
 public:
  struct Replaced {
    Slot* slot;
    Blob old_value;
    Ticket old_ticket;
    bool old_direct;
    bool newly_dirty;
    int64_t dirty_growth;  // in bytes
  };
  struct Usage {
    uint64_t bytes = 0;
    uint64_t rows = 0;
    uint64_t hits = 0;
    uint64_t misses = 0;
  };

  explicit RowCache(size_t capacity);
  ~RowCache() { Clear(); }

  // nullopt if the cache does not know; a null Blob if it knows that the row does not exist.
  std::optional<Blob> Find(const RowKey& key);
  // The same, without counting as a use of the row.
  std::optional<Blob> Peek(const RowKey& key);
  // Draws these rows towards the processor, overlapping the memory waits that Find() would sit
  // through one by one. Needs no key lock.
  void Prefetch(absl::Span<const RowKey> rows);
  // The same for a row that is about to be added or removed, where only the table is read.
  void PrefetchPlace(const RowKey& key) { PrefetchTable({ProbeFor(key).hash}); }
  // Remembers what RocksDB holds, unless the cache already knows better.
  void Fill(const RowKey& key, Blob value);
  // Makes `value` the row's latest version, and keeps the slot until Clean(). `is_new` promises
  // that RocksDB has no such row, unless the cache knows otherwise. A new row that SkipsJournal()
  // is marked direct.
  Replaced Write(const RowKey& key, Blob value, Ticket ticket, bool is_new);

  // The value of a dirty slot.
  Blob Peek(Slot& slot);
  void PrefetchValues(absl::Span<Slot* const> dirty);
  // The value to write back, or nullopt for a direct row, or one that came and went before RocksDB
  // saw it.
  std::optional<Blob> TakeForWriteBack(Slot& slot);
  // After the write-back: frees the slot for eviction and returns its charge, or returns zero if it
  // has changed again. `dead` says that its owner is gone.
  size_t Clean(Slot& slot, bool dead);

  void Clear();
  Usage usage();

 private:
  struct Probe {
    const RowKey& key;
    uint32_t hash;
  };
  // A probe that compares nothing, and only starts loading a likely row.
  struct Touch {
    uint32_t hash;
  };
  // The table has the value's address too, so that slot and value are loaded side by side.
  struct Item {
    void Prefetch() const {
      PrefetchMemory(slot);
      PrefetchMemory(value);
    }
    Slot* slot;
    mutable const void* value = nullptr;
  };
  struct ItemHash {
    using is_transparent = void;
    size_t operator()(const Item& item) const { return (*this)(*item.slot); }
    size_t operator()(const auto& row) const { return (row.hash * 0x9E3779B97F4A7C15ULL) >> 20; }
  };
  struct ItemEqual {
    using is_transparent = void;
    bool operator()(const Item& a, const Item& b) const { return a.slot == b.slot; }
    bool operator()(const Item& item, const Touch& /*touch*/) const {
      item.Prefetch();
      return true;
    }
    bool operator()(const Item& item, const Probe& probe) const {
      item.Prefetch();
      return item.slot->hash == probe.hash && item.slot->key() == probe.key;
    }
  };
  struct alignas(64) Shard {
    SmallLock lock;
    absl::flat_hash_set<Item, ItemHash, ItemEqual> items;
    uint64_t hits = 0;
    uint64_t misses = 0;
    size_t bytes = 0;
    Eviction eviction;

    // Null if there is none.
    const Item* Find(const Probe& probe) const;
    const Item& Add(const Probe& probe);
    void SetValue(const Item& item, Blob& value);
    // For a slot that is not queued.
    void Remove(Slot& slot);
    void Evict(size_t capacity);
  };
  static constexpr size_t kShards = 64;

  Probe ProbeFor(const RowKey& key) const;
  void PrefetchTable(Touch touch);
  Shard& ShardOf(uint32_t hash) { return shards_[hash % kShards]; }

  const size_t shard_capacity_;
  const uint64_t seed_;
  std::array<Shard, kShards> shards_;
};

}  // namespace scoria::store
