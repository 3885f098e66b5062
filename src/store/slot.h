#pragma once

#include "store/layout.h"

namespace scoria::store {

// A cached row, or the knowledge that there is none. Its suffix follows it in the same allocation.
// All fields change under the lock of its shard; `value`, `ticket` and `direct` of a dirty slot
// change only under the commit lock as well.
struct Slot {
  Slot* younger = nullptr;  // in its eviction queue
  Blob value;
  Id owner = 0;
  Ticket ticket = 0;  // the group that last wrote it
  uint32_t hash = 0;
  uint32_t suffix_size = 0;
  Family family = Family::kSystem;
  uint8_t uses = 0;      // recent reads
  bool queued = false;   // for eviction
  bool dirty = false;    // in the backlog, and so not to be evicted
  bool changed = false;  // written since write-back last took its value
  bool stored = true;    // RocksDB may have a row under this key
  bool direct = false;   // this version goes to its family with its group, not by write-back

  std::string_view suffix() const { return {reinterpret_cast<const char*>(this + 1), suffix_size}; }
  RowKey key() const { return {family, owner, suffix()}; }
  // The memory that it takes, with its table entry and the allocator's rounding.
  size_t charge() const { return sizeof(Slot) + 64 + (suffix_size + value.size()) / 8 * 9; }
};

// How many rows ahead a loop prefetches.
inline constexpr size_t kLookahead = 16;

// Starts loading the front of a slot or a value into the processor's cache.
inline void PrefetchMemory(const void* address) {
  if (address == nullptr) return;
  __builtin_prefetch(address);
  __builtin_prefetch(static_cast<const char*>(address) + 64);
}

}  // namespace scoria::store
