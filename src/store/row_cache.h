#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "store/layout.h"
#include "util/small_lock.h"

namespace scoria::store {

// A cached row, or the knowledge that there is none. Its suffix follows it in the same allocation.
// All fields change under the lock of its shard; `value` and `ticket` of a dirty slot change only
// under the commit lock as well.
struct Slot {
  Slot* younger = nullptr;  // the shard's eviction queue
  Blob value;
  Id owner = 0;
  Ticket ticket = 0;  // the group that last wrote it
  uint32_t hash = 0;
  uint32_t suffix_size = 0;
  Family family = Family::kSystem;
  bool used = false;     // read since the eviction queue last came round
  bool dirty = false;    // in the backlog, and so not to be evicted
  bool changed = false;  // written since write-back last took its value
  bool stored = true;    // RocksDB may have a row under this key

  std::string_view suffix() const { return {reinterpret_cast<const char*>(this + 1), suffix_size}; }
  void Prefetch() const {
    __builtin_prefetch(this);
    __builtin_prefetch(reinterpret_cast<const char*>(this) + 64);
  }
  RowKey key() const { return {family, owner, suffix()}; }
  // The memory that it takes, with its table entry and the allocator's rounding.
  size_t charge() const { return sizeof(Slot) + 48 + (suffix_size + value.size()) / 8 * 9; }
};

// The latest version of hot rows of every family, and of all rows that RocksDB does not have yet.
// Callers hold the lock of the key that a row belongs to, so a fill cannot race a write.
class RowCache {
 public:
  struct Replaced {
    Slot* slot;
    Blob old_value;
    Ticket old_ticket;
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
  bool Contains(const RowKey& key);
  // Draws these rows towards the processor, overlapping the memory waits that Find() would sit
  // through one by one. Needs no key lock.
  void Prefetch(Family family, Id owner, absl::Span<const std::string_view> suffixes);
  // Remembers what RocksDB holds, unless the cache already knows better.
  void Fill(const RowKey& key, Blob value);
  // Makes `value` the row's latest version, and keeps the slot until Clean(). `is_new` promises
  // that RocksDB has no such row, unless the cache knows otherwise.
  Replaced Write(const RowKey& key, Blob value, Ticket ticket, bool is_new);

  // The value of a dirty slot.
  Blob Peek(Slot& slot);
  void PrefetchValues(absl::Span<Slot* const> dirty);
  // The value to write back, or nullopt for a row that came and went before RocksDB saw it.
  std::optional<Blob> TakeForWriteBack(Slot& slot);
  // After the write-back: frees the slot for eviction and returns its charge, or returns zero if it
  // has changed again.
  size_t Clean(Slot& slot);

  void Clear();
  Usage usage();

 private:
  struct Probe {
    const RowKey& key;
    uint32_t hash;
  };
  // A probe that compares nothing, and only starts loading a likely slot or its value.
  struct Touch {
    uint32_t hash;
    bool value;
  };
  struct SlotHash {
    using is_transparent = void;
    static size_t Spread(uint32_t hash) { return (hash * 0x9E3779B97F4A7C15ULL) >> 20; }
    size_t operator()(const Slot* slot) const { return Spread(slot->hash); }
    size_t operator()(const Probe& probe) const { return Spread(probe.hash); }
    size_t operator()(const Touch& touch) const { return Spread(touch.hash); }
  };
  struct SlotEqual {
    using is_transparent = void;
    bool operator()(const Slot* a, const Slot* b) const { return a == b; }
    bool operator()(const Slot* slot, const Touch& touch) const {
      touch.value ? slot->value.Prefetch() : slot->Prefetch();
      return true;
    }
    bool operator()(const Slot* slot, const Probe& probe) const {
      return slot->hash == probe.hash && slot->key() == probe.key;
    }
  };
  struct alignas(64) Shard {
    SmallLock lock;
    absl::flat_hash_set<Slot*, SlotHash, SlotEqual> slots;
    Slot* oldest = nullptr;
    Slot* youngest = nullptr;
    size_t bytes = 0;
    uint64_t hits = 0;
    uint64_t misses = 0;

    void Enqueue(Slot* slot);
    // The slot for `probe`, and whether it had to be made.
    std::pair<Slot*, bool> FindOrAdd(const Probe& probe);
    void SetValue(Slot& slot, Blob& value);
    void Evict(size_t capacity);
  };
  static constexpr size_t kShards = 64;

  Probe ProbeFor(const RowKey& key) const;
  Shard& ShardOf(uint32_t hash) { return shards_[hash % kShards]; }

  const size_t shard_capacity_;
  const uint64_t seed_;
  std::array<Shard, kShards> shards_;
};

}  // namespace scoria::store
