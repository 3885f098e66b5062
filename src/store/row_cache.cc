#include "store/row_cache.h"

#include <algorithm>
#include <mutex>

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

bool WorthKeeping(const Slot& written) {
  // A large value that nobody has read is not worth the many rows that it would push out.
  if (written.direct) return written.uses > 0;
  // The rows of these families are looked up only where they are known to be.
  return written.value || (written.family != Family::kList && written.family != Family::kExpiry &&
                           written.family != Family::kZSetScores);
}

}  // namespace

RowCache::RowCache(size_t capacity) : shard_capacity_(capacity / kShards), seed_(RandomBits()) {}

RowCache::Probe RowCache::ProbeFor(const RowKey& key) const {
  return {key, static_cast<uint32_t>(key.Hash(seed_))};
}

const RowCache::Item* RowCache::Shard::Find(const Probe& probe) const {
  items.prefetch(probe);
  const auto found = items.find(probe);
  return found != items.end() ? &*found : nullptr;
}

const RowCache::Item& RowCache::Shard::Add(const Probe& probe) {
  eviction.Expect(items.size() + 1);
  const RowKey& key = probe.key;
  Slot* const slot = new (::operator new(sizeof(Slot) + key.suffix.size())) Slot;
  slot->owner = key.owner;
  slot->hash = probe.hash;
  slot->suffix_size = static_cast<uint32_t>(key.suffix.size());
  slot->family = key.family;
  std::ranges::copy(key.suffix, reinterpret_cast<char*>(slot + 1));
  const Item& item = *items.insert(Item{slot}).first;
  bytes += slot->charge();
  return item;
}

// Leaves the old value in `value`, so that it is freed outside the lock.
void RowCache::Shard::SetValue(const Item& item, Blob& value) {
  item.value = value.address();
  bytes -= item.slot->charge();
  std::swap(item.slot->value, value);
  bytes += item.slot->charge();
}

void RowCache::Shard::Remove(Slot& slot) {
  bytes -= slot.charge();
  items.erase(Item{&slot});
  Destroy(&slot);
}

void RowCache::Shard::Evict(size_t capacity) {
  for (int step = 0; bytes > capacity && !eviction.empty() && step < kMaxEvictionSteps; ++step) {
    if (Slot* const slot = eviction.Step()) Remove(*slot);
  }
}

std::optional<Blob> RowCache::Find(const RowKey& key) {
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  const Item* const item = shard.Find(probe);
  ++(item != nullptr ? shard.hits : shard.misses);
  if (item == nullptr) return std::nullopt;
  Eviction::NoteUse(*item->slot);
  return item->slot->value;
}

std::optional<Blob> RowCache::Peek(const RowKey& key) {
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  const Item* const item = shard.Find(probe);
  return item != nullptr ? std::optional(item->slot->value) : std::nullopt;
}

void RowCache::PrefetchTable(Touch touch) {
  Shard& shard = ShardOf(touch.hash);
  const std::lock_guard lock(shard.lock);
  shard.items.prefetch(touch);
}

void RowCache::Prefetch(absl::Span<const RowKey> rows) {
  std::array<Touch, kMaxPrefetch> room;
  const absl::Span<Touch> touches = absl::MakeSpan(room).subspan(0, rows.size());
  // First the tables, then the rows that they point to.
  for (size_t at = 0; at < touches.size(); ++at) {
    touches[at] = {ProbeFor(rows[at]).hash};
    PrefetchTable(touches[at]);
  }
  for (const Touch& touch : touches) {
    Shard& shard = ShardOf(touch.hash);
    const std::lock_guard lock(shard.lock);
    static_cast<void>(shard.items.find(touch));
  }
}

void RowCache::Fill(const RowKey& key, Blob value) {
  if (key.suffix.size() + value.size() > shard_capacity_ / 4) return;
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  if (shard.Find(probe) != nullptr) return;
  const Item& item = shard.Add(probe);
  item.slot->stored = static_cast<bool>(value);
  shard.SetValue(item, value);
  shard.eviction.Add(*item.slot);
  shard.Evict(shard_capacity_);
}

RowCache::Replaced RowCache::Write(const RowKey& key, Blob value, Ticket ticket, bool is_new) {
  const Probe probe = ProbeFor(key);
  Shard& shard = ShardOf(probe.hash);
  const std::lock_guard lock(shard.lock);
  const Item* item = shard.Find(probe);
  if (item == nullptr) {
    item = &shard.Add(probe);
    item->slot->stored = !is_new;
  }
  Slot* const slot = item->slot;
  const bool newly_dirty = !std::exchange(slot->dirty, true);
  const size_t pinned_before = newly_dirty ? 0 : slot->charge();
  const bool direct =
      is_new && newly_dirty && !slot->stored && SkipsJournal(key.family, value.size());
  slot->stored |= direct;
  slot->changed = true;
  shard.SetValue(*item, value);
  shard.Evict(shard_capacity_);
  return {.slot = slot,
          .old_value = std::move(value),
          .old_ticket = std::exchange(slot->ticket, ticket),
          .old_direct = std::exchange(slot->direct, direct),
          .newly_dirty = newly_dirty,
          .dirty_growth = static_cast<int64_t>(slot->charge() - pinned_before)};
}

Blob RowCache::Peek(Slot& slot) {
  const std::lock_guard lock(ShardOf(slot.hash).lock);
  return slot.value;
}

void RowCache::PrefetchValues(absl::Span<Slot* const> dirty) {
  for (const Slot* slot : dirty) PrefetchMemory(slot);
  for (const Slot* slot : dirty) {
    const std::lock_guard lock(ShardOf(slot->hash).lock);
    PrefetchMemory(slot->value.address());
  }
}

std::optional<Blob> RowCache::TakeForWriteBack(Slot& slot) {
  const std::lock_guard lock(ShardOf(slot.hash).lock);
  slot.changed = false;
  if (slot.direct || (!slot.value && !slot.stored)) return std::nullopt;
  slot.stored = true;
  return slot.value;
}

size_t RowCache::Clean(Slot& slot, bool dead) {
  Shard& shard = ShardOf(slot.hash);
  const std::lock_guard lock(shard.lock);
  if (slot.changed) return 0;
  slot.dirty = false;
  slot.stored = static_cast<bool>(slot.value);
  const size_t charge = slot.charge();
  if (!slot.queued && (dead || !WorthKeeping(slot))) {
    shard.Remove(slot);
  } else {
    shard.eviction.Add(slot);
    shard.Evict(shard_capacity_);
  }
  return charge;
}

void RowCache::Clear() {
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.lock);
    for (const Item& item : shard.items) Destroy(item.slot);
    shard.items.clear();
    shard.eviction = {};
    shard.bytes = 0;
  }
}

RowCache::Usage RowCache::usage() {
  Usage usage;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.lock);
    usage.bytes += shard.bytes;
    usage.rows += shard.items.size();
    usage.hits += shard.hits;
    usage.misses += shard.misses;
  }
  return usage;
}

}  // namespace scoria::store
