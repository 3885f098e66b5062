#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "store/layout.h"
#include "util/small_lock.h"

namespace scoria::store {

// Striped locks on key names, whatever their database, and one lock on everything. Taking a
// stripe writes to no line that all threads share.
class KeyLocks {
 public:
  // The locks of one edit. Released on destruction.
  class Held {
   public:
    explicit Held(KeyLocks& locks) : locks_(locks) {}
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held() { Release(); }

    // Both return false, holding nothing, if they would have to sleep and `may_wait` is false.
    bool Lock(absl::Span<const std::string_view> keys, bool may_wait);
    bool LockEverything(bool may_wait);
    void Release();

    bool everything() const { return everything_; }
    bool Covers(std::string_view key) const;

    // The last group that changed anything under these locks; not for everything().
    Ticket LastChange() const;
    void RecordChange(Ticket ticket);

   private:
    bool EnterLane(bool may_wait);

    KeyLocks& locks_;
    absl::InlinedVector<uint16_t, 8> stripes_;  // ascending
    std::atomic<int>* lane_ = nullptr;
    bool everything_ = false;
  };

  KeyLocks();

  // Forgets which groups changed what. The caller holds everything.
  void ForgetChanges();

 private:
  struct Stripe {
    SmallLock lock;
    Ticket last_change = 0;
  };
  // Counts the holders of stripes among some of the threads.
  struct alignas(64) Lane {
    std::atomic<int> holders = 0;
  };

  uint16_t StripeOf(std::string_view key) const;

  std::array<Stripe, 4096> stripes_;
  std::array<Lane, 16> lanes_;
  alignas(64) Stripe everything_;
  const uint64_t seed_;
};

}  // namespace scoria::store
