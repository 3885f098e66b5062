#include "store/row_cache.h"

#include <algorithm>
#include <mutex>

#include "util/hash.h"
#include "util/random.h"

namespace scoria::store {
namespace {

// Bounds the time for which one insertion holds a shard.
constexpr int kMaxEvictionSteps = 256;

// More would be out of the nearest caches again before they were used.
constexpr size_t kMaxPrefetch = 64;

void Destroy(Slot* slot) {
  slot->~Slot();
  ::operator delete(slot);
}

}  // namespace

RowCache::RowCache(size_t capacity) : shard_capacity_(capacity / kShards), seed_(RandomBits()) {}

RowCache::Probe RowCache::ProbeFor(const RowKey& key) const {
  const uint64_t place = key.owner * kFamilyNames.size() + static_cast<uint64_t>(key.family);
  return {key,
          static_cast<uint32_t>(StableHash(key.suffix, seed_ + place * 0x9E3779B97F4A7C15ULL))};
}

void RowCache::Shard::Enqueue(Slot* slot) {
  slot->younger = nullptr;
  (oldest == nullptr ? oldest : youngest->younger) = slot;
  youngest = slot;
}

std::pair<Slot*, bool> RowCache::Shard::FindOrAdd(const Probe& probe) {
  if (const auto found = slots.find(probe); found != slots.end()) return {*found, false};
  const RowKey& key = probe.key;
  Slot* const slot = new (::operator new(sizeof(Slot) + key.suffix.size())) Slot;
  slot->owner = key.owner;
  slot->hash = probe.hash;
  slot->suffix_size = static_cast<uint32_t>(key.suffix.size());
  slot->family = key.family;
  std::ranges::copy(key.suffix, reinterpret_cast<char*>(slot + 1));
  slots.insert(slot);
  Enqueue(slot);
  bytes += slot->charge();
  return {slot, true};
}

// Leaves the old value in `value`, so that it is freed outside the lock.
void RowCache::Shard::SetValue(Slot& slot, Blob& value) {
  bytes -= slot.charge();
  std::swap(slot.value, value);
  bytes += slot.charge();
}

// First in, first out, with a second chance for rows that were read again: a pass over cold data
// evicts itself and leaves the hot rows.
void RowCache::Shard::Evict(size_t capacity) {
  for (int step = 0; bytes > capacity && step < kMaxEvictionSteps; ++step) {
    Slot* const slot = std::exchange(oldest, oldest->younger);
    // The next insertion will look at that one.
    if (oldest != nullptr) oldest->Prefetch();
    if (slot->dirty || std::exchange(slot->used, false)) {
      Enqueue(slot);
    } else {
      bytes -= slot->charge();
      slots.erase(slot);
      Destroy(slot);
    }
  }
}

std::optional<Blob> RowCache::Find(const RowKey& key) {
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  const auto found = shard.slots.find(probe);
  if (found == shard.slots.end()) {
    ++shard.misses;
    return std::nullopt;
  }
  ++shard.hits;
  (*found)->used = true;
  return (*found)->value;
}

bool RowCache::Contains(const RowKey& key) {
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  return shard.slots.contains(probe);
}

void RowCache::Prefetch(Family family, Id owner, absl::Span<const std::string_view> suffixes) {
  std::array<uint32_t, kMaxPrefetch> hashes;
  const size_t count = std::min(suffixes.size(), hashes.size());
  for (size_t at = 0; at < count; ++at) hashes[at] = ProbeFor({family, owner, suffixes[at]}).hash;
  // The table, the slots, then the values: each pass reads what the one before has loaded.
  for (int pass = 0; pass < 3; ++pass) {
    for (const uint32_t hash : absl::MakeSpan(hashes).first(count)) {
      Shard& shard = ShardOf(hash);
      const std::lock_guard lock(shard.lock);
      const Touch touch{hash, pass == 2};
      if (pass == 0) {
        shard.slots.prefetch(touch);
      } else {
        static_cast<void>(shard.slots.find(touch));
      }
    }
  }
}

void RowCache::Fill(const RowKey& key, Blob value) {
  if (key.suffix.size() + value.size() > shard_capacity_ / 4) return;
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  const auto [slot, added] = shard.FindOrAdd(probe);
  if (!added) return;
  slot->stored = static_cast<bool>(value);
  shard.SetValue(*slot, value);
  shard.Evict(shard_capacity_);
}

RowCache::Replaced RowCache::Write(const RowKey& key, Blob value, Ticket ticket, bool is_new) {
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  const auto [slot, added] = shard.FindOrAdd(probe);
  if (added) slot->stored = !is_new;
  const bool newly_dirty = !std::exchange(slot->dirty, true);
  const size_t pinned_before = newly_dirty ? 0 : slot->charge();
  slot->changed = true;
  shard.SetValue(*slot, value);
  shard.Evict(shard_capacity_);
  return {.slot = slot,
          .old_value = std::move(value),
          .old_ticket = std::exchange(slot->ticket, ticket),
          .newly_dirty = newly_dirty,
          .dirty_growth = static_cast<int64_t>(slot->charge() - pinned_before)};
}

Blob RowCache::Peek(Slot& slot) {
  const std::lock_guard lock(ShardOf(slot.hash).lock);
  return slot.value;
}

void RowCache::PrefetchValues(absl::Span<Slot* const> dirty) {
  for (const Slot* slot : dirty) slot->Prefetch();
  for (const Slot* slot : dirty) {
    const std::lock_guard lock(ShardOf(slot->hash).lock);
    slot->value.Prefetch();
  }
}

std::optional<Blob> RowCache::TakeForWriteBack(Slot& slot) {
  const std::lock_guard lock(ShardOf(slot.hash).lock);
  slot.changed = false;
  if (!slot.value && !slot.stored) return std::nullopt;
  slot.stored = true;
  return slot.value;
}

size_t RowCache::Clean(Slot& slot) {
  Shard& shard = ShardOf(slot.hash);
  const std::lock_guard lock(shard.lock);
  if (slot.changed) return 0;
  slot.dirty = false;
  slot.stored = static_cast<bool>(slot.value);
  const size_t charge = slot.charge();
  shard.Evict(shard_capacity_);
  return charge;
}

void RowCache::Clear() {
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.lock);
    shard.slots.clear();
    while (shard.oldest != nullptr) Destroy(std::exchange(shard.oldest, shard.oldest->younger));
    shard.bytes = 0;
  }
}

RowCache::Usage RowCache::usage() {
  Usage usage;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.lock);
    usage.bytes += shard.bytes;
    usage.rows += shard.slots.size();
    usage.hits += shard.hits;
    usage.misses += shard.misses;
  }
  return usage;
}

}  // namespace scoria::store
