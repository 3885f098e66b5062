#pragma once

#include <atomic>
#include <cstdint>

#include "absl/status/status.h"

namespace scoria::store {
class Store;
}

namespace scoria::server {

// The backups that SAVE and BGSAVE make, one at a time, in the database's `backups` folder.
class Backups {
 public:
  // Older ones are removed once a new one is whole.
  static constexpr size_t kKept = 3;

  Backups();

  // Returns false if a backup is running. Otherwise Make() must follow.
  bool Reserve() { return !running_.exchange(true); }
  absl::Status Make(store::Store& store);

  bool running() const { return running_; }
  bool last_failed() const { return last_failed_; }
  uint64_t made() const { return made_; }
  // In Unix seconds. Before the first backup it is when the server started, as in Redis.
  int64_t last_time() const { return last_time_; }

  // Set while the checkpoint of a BGREWRITEAOF is due or running.
  std::atomic<bool> checkpointing = false;

 private:
  std::atomic<bool> running_ = false;
  std::atomic<bool> last_failed_ = false;
  std::atomic<uint64_t> made_ = 0;
  std::atomic<int64_t> last_time_;
};

}  // namespace scoria::server
