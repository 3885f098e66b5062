#include "store/key_locks.h"

#include <algorithm>

#include "util/hash.h"
#include "util/random.h"
#include "util/thread_number.h"

namespace scoria::store {
namespace {

bool Take(SmallLock& lock, bool may_wait) {
  if (!may_wait) return lock.TryLockBriefly();
  lock.lock();
  return true;
}

}  // namespace

KeyLocks::KeyLocks() : seed_(RandomBits()) {}

uint16_t KeyLocks::StripeOf(std::string_view key) const {
  return static_cast<uint16_t>(StableHash(key, seed_) % stripes_.size());
}

void KeyLocks::ForgetChanges() {
  for (Stripe& stripe : stripes_) stripe.last_change = 0;
  everything_.last_change = 0;
}

bool KeyLocks::Held::EnterLane(bool may_wait) {
  std::atomic<int>& lane = locks_.lanes_[ThreadNumber() % locks_.lanes_.size()].holders;
  SmallLock& gate = locks_.everything_.lock;
  ++lane;
  if (gate.held()) {
    --lane;
    lane.notify_all();
    // Queueing at the gate itself keeps a run of scripts from starving this thread.
    if (!Take(gate, may_wait)) return false;
    ++lane;
    gate.unlock();
  }
  lane_ = &lane;
  return true;
}

bool KeyLocks::Held::Lock(absl::Span<const std::string_view> keys, bool may_wait) {
  if (!EnterLane(may_wait)) return false;
  for (const std::string_view key : keys) stripes_.push_back(locks_.StripeOf(key));
  if (stripes_.size() > 1) {
    std::sort(stripes_.begin(), stripes_.end());
    stripes_.erase(std::unique(stripes_.begin(), stripes_.end()), stripes_.end());
  }
  for (size_t taken = 0; taken < stripes_.size(); ++taken) {
    if (!Take(locks_.stripes_[stripes_[taken]].lock, may_wait)) {
      stripes_.resize(taken);
      Release();
      return false;
    }
  }
  return true;
}

bool KeyLocks::Held::LockEverything(bool may_wait) {
  if (!Take(locks_.everything_.lock, may_wait)) return false;
  everything_ = true;
  int spins = 0;
  for (const Lane& lane : locks_.lanes_) {
    while (const int holders = lane.holders.load()) {
      if (++spins < SmallLock::kSpins) {
        CpuRelax();
      } else if (may_wait) {
        lane.holders.wait(holders);
      } else {
        Release();
        return false;
      }
    }
  }
  return true;
}

void KeyLocks::Held::Release() {
  if (std::exchange(everything_, false)) locks_.everything_.lock.unlock();
  if (lane_ == nullptr) return;
  for (const uint16_t stripe : stripes_) locks_.stripes_[stripe].lock.unlock();
  stripes_.resize(0);
  --*lane_;
  if (locks_.everything_.lock.held()) lane_->notify_all();
  lane_ = nullptr;
}

bool KeyLocks::Held::Covers(std::string_view key) const {
  return everything_ || std::binary_search(stripes_.begin(), stripes_.end(), locks_.StripeOf(key));
}

Ticket KeyLocks::Held::LastChange() const {
  Ticket last = locks_.everything_.last_change;
  for (const uint16_t stripe : stripes_) last = std::max(last, locks_.stripes_[stripe].last_change);
  return last;
}

void KeyLocks::Held::RecordChange(Ticket ticket) {
  if (everything_) locks_.everything_.last_change = ticket;
  for (const uint16_t stripe : stripes_) locks_.stripes_[stripe].last_change = ticket;
}

}  // namespace scoria::store
