#include "store/eviction.h"

#include <bit>

namespace scoria::store {
namespace {

// One read can follow from a prefetch, or from a command that runs again on a worker.
constexpr uint8_t kUsesToPass = 2;
constexpr size_t kMainPerTrial = 9;

}  // namespace

void Eviction::Queue::Push(Slot& slot) {
  slot.younger = nullptr;
  slot.queued = true;
  (size++ == 0 ? oldest : youngest->younger) = &slot;
  youngest = &slot;
}

Slot& Eviction::Queue::Pop() {
  Slot& slot = *std::exchange(oldest, oldest->younger);
  // The next insertion will look at that one.
  PrefetchMemory(oldest);
  slot.queued = false;
  --size;
  return slot;
}

uint32_t& Eviction::GhostOf(const Slot& slot) {
  // By the high bits, since the low ones chose the shard.
  return ghosts_[uint64_t{slot.hash} * ghosts_.size() >> 32];
}

void Eviction::Expect(size_t slots) {
  const size_t wanted = std::bit_floor(slots);
  if (ghosts_.size() < wanted || ghosts_.size() > 2 * wanted)
    ghosts_ = std::vector<uint32_t>(wanted);
}

void Eviction::Add(Slot& slot) {
  if (slot.queued) return;
  (GhostOf(slot) == slot.hash ? main_ : trial_).Push(slot);
}

Slot* Eviction::Step() {
  const bool on_trial = trial_.size * kMainPerTrial > main_.size;
  Slot& slot = (on_trial ? trial_ : main_).Pop();
  if (slot.uses >= (on_trial ? kUsesToPass : 1)) {
    slot.uses = on_trial ? 0 : slot.uses - 1;
    main_.Push(slot);
    return nullptr;
  }
  if (slot.dirty) return nullptr;
  if (on_trial) GhostOf(slot) = slot.hash;
  return &slot;
}

}  // namespace scoria::store
