#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/types/span.h"
#include "store/layout.h"

namespace scoria::store {

// The classes of Redis's keyspace notifications, and two kinds of change to a whole database.
enum class EventClass : uint8_t {
  kGeneric,
  kString,
  kList,
  kSet,
  kHash,
  kZSet,
  kStream,
  kStreamState,  // of groups and counters, which WATCH does not follow
  kExpired,
  kNew,  // these three come beside the change's own event
  kOverwritten,
  kTypeChanged,
  kSilent,    // trips WATCH and tracking, but Redis sends no notification for it
  kWakeOnly,  // Redis tells only the blocked readers
  kFlush,
  kSwap,  // one change for each of the two databases
};

inline bool IsSideEvent(EventClass kind) {
  return EventClass::kNew <= kind && kind <= EventClass::kTypeChanged;
}

struct Change {
  int db;
  std::string key;  // empty for kFlush and kSwap
  EventClass kind;
  std::string_view event;  // a literal, such as "hset"
};

// Hears of the changes of every edit that commits. Edits record them only while it has interest;
// raising that under a key's lock catches every later change of that key.
class Observer {
 public:
  virtual ~Observer() = default;
  // Called with the edit's locks held. The group `ticket` may not be logged yet.
  virtual void Published(absl::Span<const Change> changes, Ticket ticket) = 0;
  // Called next, on the same thread, with no locks held. May run edits of its own.
  virtual void Unlocked(absl::Span<const Change> changes) = 0;

  bool interested() const { return interest_.load(std::memory_order_acquire) > 0; }
  void AddInterest(int64_t count) { interest_ += count; }

 private:
  std::atomic<int64_t> interest_ = 0;
};

}  // namespace scoria::store
