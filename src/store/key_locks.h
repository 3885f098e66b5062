#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "store/layout.h"
#include "util/small_lock.h"

namespace scoria::store {

// Locks on key names, whatever their database, and one lock on everything. A key is locked by
// taking its stripe, which writes to no line that all threads share.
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
    // For long work: keeps the keys, but frees their stripes for the other keys in them.
    void Narrow();
    void Release();

    bool everything() const { return everything_; }
    bool Covers(std::string_view key) const;

    // The last group that changed anything under these locks; not for everything().
    Ticket LastChange() const;
    void RecordChange(Ticket ticket);

   private:
    bool EnterLane(bool may_wait);
    void LeaveLane();
    bool TakeStripes(bool may_wait);
    // Those of the first `count` hashes.
    void FreeStripes(size_t count);
    bool StartsStripe(size_t at) const;
    // Whether another has narrowed its hold to one of these keys. The caller has `narrowed_mutex_`.
    bool Clashes() const;

    KeyLocks& locks_;
    absl::InlinedVector<uint64_t, 4> hashes_;  // of the keys, ascending
    std::atomic<int>* lane_ = nullptr;
    bool everything_ = false;
    bool narrowed_ = false;
  };

  KeyLocks();

  // Forgets which groups changed what. The caller holds everything.
  void ForgetChanges();

 private:
  static constexpr int kStripeBits = 12;

  struct Stripe {
    SmallLock lock;
    std::atomic<uint32_t> narrowed = 0;  // how many of its keys are in `narrowed_`
    std::atomic<Ticket> last_change = 0;
  };
  // Counts the holders of keys among some of the threads.
  struct alignas(64) Lane {
    std::atomic<int> holders = 0;
  };

  Stripe& StripeOf(uint64_t hash) { return stripes_[hash >> (64 - kStripeBits)]; }

  std::array<Stripe, size_t{1} << kStripeBits> stripes_;
  std::array<Lane, 16> lanes_;
  alignas(64) Stripe everything_;
  const uint64_t seed_;

  // The hashes of the keys that are held without their stripes.
  alignas(64) std::mutex narrowed_mutex_;
  std::condition_variable narrowed_freed_;
  absl::flat_hash_set<uint64_t> narrowed_;
};

}  // namespace scoria::store
