#include "store/snapshot.h"

#include <algorithm>

namespace scoria::store {

uint64_t Snapshots::next_number() const {
  const std::lock_guard lock(mutex_);
  return next_number_;
}

bool Snapshots::AnyOpenBefore(uint64_t number) const {
  const std::lock_guard lock(mutex_);
  return !times_.empty() && times_.begin()->first < number;
}

Millis Snapshots::OldestTime() const {
  const std::lock_guard lock(mutex_);
  Millis oldest = kNever;
  for (const auto& [number, time] : times_) oldest = std::min(oldest, time);
  return oldest;
}

Snapshot::Snapshot(Rocks& rocks, Snapshots& registry, Millis now, const Keyspaces& keyspaces)
    : rocks_(rocks),
      registry_(registry),
      now_(now),
      keyspaces_(keyspaces),
      rows_(rocks.TakeSnapshot()) {
  const std::lock_guard lock(registry.mutex_);
  number_ = registry.next_number_++;
  registry.times_.emplace(number_, now);
}

Snapshot::~Snapshot() {
  rocks_.ReleaseSnapshot(rows_);
  const std::lock_guard lock(registry_.mutex_);
  registry_.times_.erase(number_);
}

}  // namespace scoria::store
