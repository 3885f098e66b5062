#pragma once

#include <map>
#include <set>

#include "absl/container/btree_map.h"
#include "absl/container/inlined_vector.h"
#include "events/mailbox.h"
#include "store/change.h"

namespace scoria::events {

// The options of CLIENT TRACKING ON.
struct TrackingOptions {
  enum class Mode { kAllReads, kOptIn, kOptOut, kBroadcast };
  Mode mode = Mode::kAllReads;
  bool no_loop = false;
  // For kBroadcast.
  std::set<std::string> prefixes = {};
  // Another client that gets the invalidations, if the id is not zero.
  int64_t redirect_id = 0;
  std::shared_ptr<Mailbox> redirect = {};
};

class Tracker;

// Which clients may have cached which keys, by name alone. Thread-safe.
class Tracking {
 public:
  // Past this, keys are invalidated to make room.
  static constexpr size_t kMaxBytes = size_t{64} << 20;

  explicit Tracking(store::Observer& observer) : observer_(observer) {}
  // Under the changed keys' locks.
  void Invalidate(absl::Span<const store::Change> changes, store::Ticket ticket);

 private:
  friend class Tracker;
  // Ascending ids, some perhaps of trackers that have stopped.
  using Readers = absl::InlinedVector<uint64_t, 2>;
  using Table = absl::btree_map<std::string, Readers>;

  // The callers of these hold `mutex_`. The writer is null unless it may be spared.
  void Remember(std::string_view key, uint64_t reader);
  void Forget(Table::iterator entry, const Tracker* writer, store::Ticket ticket);
  void Broadcast(const std::string& key, const Tracker* writer, store::Ticket ticket);
  void ForgetAll();

  store::Observer& observer_;
  std::atomic<size_t> count_ = 0;
  std::mutex mutex_;
  uint64_t last_id_ = 0;
  std::map<uint64_t, Tracker*> trackers_;
  std::map<std::string, std::set<Tracker*>> by_prefix_;
  Table table_;
  size_t bytes_ = 0;
};

// One client's CLIENT TRACKING. For one thread at a time.
class Tracker {
 public:
  // Brackets one of the client's commands: the thread's changes are its own, and CLIENT CACHING
  // applies.
  class Acting {
   public:
    explicit Acting(const Tracker& tracker);
    Acting(const Acting&) = delete;
    Acting& operator=(const Acting&) = delete;
    ~Acting();
  };

  Tracker(Tracking& tracking, Mailbox& mailbox) : tracking_(tracking), mailbox_(mailbox) {}
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;
  ~Tracker() { Stop(); }

  bool on() const { return id_ != 0; }
  const TrackingOptions& options() const { return options_; }
  // If it is on already, the prefixes are added and the other options replaced.
  void Start(TrackingOptions options);
  void Stop();
  // Notes that the client is reading `keys`. Their locks are held, so no later change is missed.
  void Reading(absl::Span<const std::string_view> keys);

  // CLIENT CACHING: reverses what kOptIn or kOptOut does, for the next command.
  bool excepted() const { return excepted_; }
  void set_excepted(bool excepted) { excepted_ = excepted; }

 private:
  friend class Tracking;
  void Send(std::shared_ptr<const Message> message, store::Ticket ticket) const;

  Tracking& tracking_;
  Mailbox& mailbox_;
  // These two change only under the mutex of `tracking_`.
  uint64_t id_ = 0;
  TrackingOptions options_;
  bool excepted_ = false;
};

}  // namespace scoria::events
