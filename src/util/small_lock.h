#pragma once

#include <atomic>
#include <cstdint>

namespace scoria {

inline void CpuRelax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

// A four-byte mutex that spins briefly before it sleeps. Unlike std::mutex it can be looked at
// without being taken, and a thread may hold thousands.
class SmallLock {
 public:
  // Enough to outlast a holder that is running, at a few tens of microseconds.
  static constexpr int kSpins = 1000;

  bool try_lock() {
    uint32_t expected = kFree;
    return state_.compare_exchange_strong(expected, kHeld);
  }

  // Spins for the lock, but never sleeps.
  bool TryLockBriefly() {
    if (try_lock()) return true;
    for (int spin = 0; spin < kSpins; ++spin) {
      CpuRelax();
      if (!held() && try_lock()) return true;
    }
    return false;
  }

  void lock() {
    if (TryLockBriefly()) return;
    while (state_.exchange(kAwaited) != kFree) state_.wait(kAwaited);
  }

  void unlock() {
    if (state_.exchange(kFree) == kAwaited) state_.notify_one();
  }

  bool held() const { return state_.load() != kFree; }

 private:
  enum : uint32_t { kFree, kHeld, kAwaited };
  std::atomic<uint32_t> state_{kFree};
};

}  // namespace scoria
