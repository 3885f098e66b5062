#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "store/change.h"

namespace scoria::store {
class Edit;
}

namespace scoria::events {

class Watch;

// Who is watching which keys.
class Watches {
 public:
  explicit Watches(store::Observer& observer) : observer_(observer) {}
  void Trip(absl::Span<const store::Change> changes);

 private:
  friend class Watch;
  struct Watcher {
    Watch* watch;
    bool existed;
  };

  store::Observer& observer_;
  std::atomic<size_t> count_ = 0;
  std::mutex mutex_;
  std::array<absl::flat_hash_map<std::string, std::vector<Watcher>>, store::kDatabases> watchers_;
};

// One client's WATCH. It follows changes, not commands: a write that changes nothing leaves it
// intact, while expiry, FLUSHDB and SWAPDB break it.
class Watch {
 public:
  struct Key {
    int db;
    std::string name;
    store::Millis deadline;
  };

  explicit Watch(Watches& watches) : watches_(watches) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { Clear(); }

  // `edit` holds the key's lock.
  void Add(store::Edit& edit, std::string_view key);
  // Whether no key has changed since it was added. `edit` holds all of their locks.
  bool Intact(store::Edit& edit) const;
  void Clear();

  const std::vector<Key>& keys() const { return keys_; }

 private:
  friend class Watches;

  Watches& watches_;
  std::vector<Key> keys_;
  std::atomic<bool> broken_ = false;
  // A swap may have brought in a key that was missing.
  std::atomic<bool> swapped_ = false;
  std::vector<size_t> missing_;  // indexes into keys_
};

}  // namespace scoria::events
