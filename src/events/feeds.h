#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "store/change.h"
#include "util/worker.h"

namespace scoria::store {
class Store;
}

namespace scoria::events {

class Feed;

// The feeds of one store.
class Feeds {
 public:
  explicit Feeds(store::Observer& observer) : observer_(observer) {}
  // Under the changed keys' locks.
  void Offer(absl::Span<const store::Change> changes, store::Ticket ticket);

 private:
  friend class Feed;

  store::Observer& observer_;
  std::atomic<size_t> count_ = 0;
  std::mutex mutex_;  // also of each feed's backlog
  std::vector<Feed*> feeds_;
};

// Hands each change to a callback once it is logged, on a thread of its own. Writers never wait for
// it: changes that do not fit in its backlog are dropped, and the callback then gets one null.
class Feed {
 public:
  static constexpr size_t kMaxBacklogBytes = size_t{64} << 20;

  Feed(Feeds& feeds, store::Store& store, std::function<void(const store::Change*)> callback);
  // Waits for a running callback. The backlog is dropped.
  ~Feed();

 private:
  friend class Feeds;
  struct Backlog {
    std::vector<std::pair<store::Change, store::Ticket>> changes;
    size_t bytes = 0;
  };

  void Drain();

  Feeds& feeds_;
  store::Store& store_;
  const std::function<void(const store::Change*)> callback_;
  Backlog backlog_;
  Worker worker_;
};

}  // namespace scoria::events
