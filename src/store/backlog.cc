#include "store/backlog.h"

#include <algorithm>
#include <mutex>

#include "absl/container/btree_set.h"

namespace scoria::store {
namespace {

// What a thread that may not wait is allowed to sort: a millisecond's worth.
constexpr size_t kMaxQuickSort = 4096;

// A suffix with its first bytes as numbers, which settle most comparisons without reading it.
struct Ranked {
  explicit Ranked(std::string_view suffix) : data(suffix.data()), size(suffix.size()) {
    char bytes[sizeof front] = {};
    suffix.copy(bytes, sizeof bytes);
    for (size_t at = 0; at < front.size(); ++at) front[at] = LoadBig64(bytes + at * Big64::kSize);
  }

  // For the suffix of a slot only.
  Slot* slot() const { return const_cast<Slot*>(reinterpret_cast<const Slot*>(data) - 1); }

  friend bool operator<(const Ranked& a, const Ranked& b) {
    if (const auto order = a.front <=> b.front; order != 0) return order < 0;
    return std::string_view(a.data, a.size) < std::string_view(b.data, b.size);
  }

  std::array<uint64_t, 3> front;
  const char* data;
  size_t size;
};

}  // namespace

struct Backlog::Run {
  // Guarded by the shard's lock, so that writers never wait for a sort.
  std::vector<Slot*> unsorted;
  SmallLock lock;  // taken before the shard's
  absl::btree_set<Ranked> sorted;
};

Backlog::Backlog(RowCache& cache) : cache_(cache) {}
Backlog::~Backlog() = default;

void Backlog::Add(const RowCache::Replaced& write) {
  if (write.dirty_growth != 0) bytes_.fetch_add(write.dirty_growth, std::memory_order_relaxed);
  if (!write.newly_dirty) return;
  const Place place{write.slot->family, write.slot->owner};
  Shard& shard = ShardOf(place);
  const std::lock_guard lock(shard.lock);
  std::shared_ptr<Run>& run = shard.runs[place];
  if (!run) run = std::make_shared<Run>();
  run->unsorted.push_back(write.slot);
}

std::shared_ptr<Backlog::Run> Backlog::Find(const Place& place) {
  Shard& shard = ShardOf(place);
  const std::lock_guard lock(shard.lock);
  const auto found = shard.runs.find(place);
  return found == shard.runs.end() ? nullptr : found->second;
}

template <class Visit>
void Backlog::Walk(const Range& range, size_t limit, bool may_wait, Visit&& visit) {
  const Place place{range.family, range.owner};
  const std::shared_ptr<Run> run = Find(place);
  if (!run) return;
  if (may_wait) {
    run->lock.lock();
  } else if (!run->lock.TryLockBriefly()) {
    Raise(WouldBlock());
  }
  const std::lock_guard run_lock(run->lock, std::adopt_lock);

  std::vector<Slot*> unsorted;
  {
    const std::lock_guard lock(ShardOf(place).lock);
    if (!may_wait && run->unsorted.size() > kMaxQuickSort) Raise(WouldBlock());
    unsorted.swap(run->unsorted);
  }
  std::vector<Ranked> arrivals;
  arrivals.reserve(unsorted.size());
  for (size_t at = 0; at < unsorted.size(); ++at) {
    if (at + kLookahead < unsorted.size()) PrefetchMemory(unsorted[at + kLookahead]);
    arrivals.emplace_back(unsorted[at]->suffix());
  }
  std::sort(arrivals.begin(), arrivals.end());
  auto& sorted = run->sorted;
  auto hint = sorted.end();
  for (const Ranked& arrival : arrivals) hint = std::next(sorted.insert(hint, arrival));

  auto low = sorted.lower_bound(Ranked(range.from));
  auto high = range.to ? sorted.lower_bound(Ranked(*range.to)) : sorted.end();
  for (; low != high && limit > 0; --limit) visit(*(range.reverse ? --high : low++)->slot());
}

std::vector<PendingRow> Backlog::Window(const Range& range, size_t limit, bool may_wait) {
  std::vector<PendingRow> window;
  Walk(range, limit, may_wait, [&](Slot& slot) {
    if (window.empty()) window.reserve(limit);
    window.push_back({std::string(slot.suffix()), cache_.Peek(slot)});
  });
  return window;
}

std::vector<Slot*> Backlog::Slots(const Range& range, size_t limit) {
  std::vector<Slot*> slots;
  Walk(range, limit, /*may_wait=*/true, [&](Slot& slot) { slots.push_back(&slot); });
  return slots;
}

std::vector<Backlog::Place> Backlog::Places() {
  std::vector<Place> places;
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.lock);
    for (const auto& [place, run] : shard.runs) places.push_back(place);
  }
  std::ranges::sort(places);
  return places;
}

void Backlog::Release(const Place& place, absl::Span<Slot* const> slots, bool dead) {
  if (slots.empty()) return;
  const std::shared_ptr<Run> run = Find(place);
  const std::lock_guard run_lock(run->lock);
  ++epoch_;
  size_t freed = 0;
  auto at = run->sorted.find(Ranked(slots.front()->suffix()));
  for (size_t index = 0; index < slots.size(); ++index) {
    if (dead && index + kLookahead < slots.size())
      cache_.PrefetchPlace(slots[index + kLookahead]->key());
    Slot* const slot = slots[index];
    while (at->slot() != slot) ++at;
    const size_t charge = cache_.Clean(*slot, dead);
    at = charge == 0 ? std::next(at) : run->sorted.erase(at);
    freed += charge;
  }
  bytes_ -= static_cast<int64_t>(freed);

  Shard& shard = ShardOf(place);
  const std::lock_guard lock(shard.lock);
  if (run->sorted.empty() && run->unsorted.empty()) shard.runs.erase(place);
}

void Backlog::Clear() {
  for (Shard& shard : shards_) {
    const std::lock_guard lock(shard.lock);
    shard.runs.clear();
  }
  bytes_ = 0;
  ++epoch_;
}

}  // namespace scoria::store
