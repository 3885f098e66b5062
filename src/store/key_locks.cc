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

void KeyLocks::Held::LeaveLane() {
  --*lane_;
  if (locks_.everything_.lock.held()) lane_->notify_all();
  lane_ = nullptr;
}

bool KeyLocks::Held::StartsStripe(size_t at) const {
  return at == 0 || &locks_.StripeOf(hashes_[at]) != &locks_.StripeOf(hashes_[at - 1]);
}

bool KeyLocks::Held::TakeStripes(bool may_wait) {
  for (size_t at = 0; at < hashes_.size(); ++at) {
    if (StartsStripe(at) && !Take(locks_.StripeOf(hashes_[at]).lock, may_wait)) {
      FreeStripes(at);
      return false;
    }
  }
  return true;
}

void KeyLocks::Held::FreeStripes(size_t count) {
  for (size_t at = 0; at < count; ++at) {
    if (StartsStripe(at)) locks_.StripeOf(hashes_[at]).lock.unlock();
  }
}

bool KeyLocks::Held::Clashes() const {
  return std::ranges::any_of(hashes_,
                             [&](uint64_t hash) { return locks_.narrowed_.contains(hash); });
}

bool KeyLocks::Held::Lock(absl::Span<const std::string_view> keys, bool may_wait) {
  for (const std::string_view key : keys) hashes_.push_back(StableHash(key, locks_.seed_));
  if (hashes_.size() > 1) {
    std::sort(hashes_.begin(), hashes_.end());
    hashes_.erase(std::unique(hashes_.begin(), hashes_.end()), hashes_.end());
  }
  if (!EnterLane(may_wait)) return false;
  const auto may_clash = [&](uint64_t hash) { return locks_.StripeOf(hash).narrowed != 0; };
  while (TakeStripes(may_wait)) {
    if (std::ranges::none_of(hashes_, may_clash)) return true;
    std::unique_lock lock(locks_.narrowed_mutex_);
    if (!Clashes()) return true;
    // Waiting with the stripes would hold up their other keys after all.
    FreeStripes(hashes_.size());
    if (!may_wait) break;
    locks_.narrowed_freed_.wait(lock, [&] { return !Clashes(); });
  }
  LeaveLane();
  return false;
}

void KeyLocks::Held::Narrow() {
  if (lane_ == nullptr || narrowed_) return;
  const std::lock_guard lock(locks_.narrowed_mutex_);
  locks_.narrowed_.reserve(locks_.narrowed_.size() + hashes_.size());
  for (const uint64_t hash : hashes_) {
    locks_.narrowed_.insert(hash);
    ++locks_.StripeOf(hash).narrowed;
  }
  narrowed_ = true;
  FreeStripes(hashes_.size());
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
  if (std::exchange(narrowed_, false)) {
    const std::lock_guard lock(locks_.narrowed_mutex_);
    for (const uint64_t hash : hashes_) {
      locks_.narrowed_.erase(hash);
      --locks_.StripeOf(hash).narrowed;
    }
    if (locks_.narrowed_.empty()) locks_.narrowed_.clear();  // gives the memory back
    locks_.narrowed_freed_.notify_all();
  } else {
    FreeStripes(hashes_.size());
  }
  hashes_.resize(0);
  LeaveLane();
}

bool KeyLocks::Held::Covers(std::string_view key) const {
  return everything_ ||
         std::binary_search(hashes_.begin(), hashes_.end(), StableHash(key, locks_.seed_));
}

Ticket KeyLocks::Held::LastChange() const {
  Ticket last = locks_.everything_.last_change;
  for (const uint64_t hash : hashes_)
    last = std::max<Ticket>(last, locks_.StripeOf(hash).last_change);
  return last;
}

void KeyLocks::Held::RecordChange(Ticket ticket) {
  // A narrowed holder and the holder of its stripe may both be here.
  const auto raise = [ticket](std::atomic<Ticket>& last) {
    for (Ticket old = last; old < ticket && !last.compare_exchange_weak(old, ticket);) {
    }
  };
  if (everything_) raise(locks_.everything_.last_change);
  for (const uint64_t hash : hashes_) raise(locks_.StripeOf(hash).last_change);
}

}  // namespace scoria::store
