#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string_view>

#include "absl/functional/function_ref.h"

namespace scoria::server {

class Client;

// A set of connected clients, in the order in which they came. Thread-safe.
class Clients {
 public:
  void Add(Client& client);
  // Waits for any visit to end.
  void Remove(Client& client);
  size_t size() const { return size_.load(std::memory_order_relaxed); }
  // `visit` may use only what Client offers to other threads.
  void ForEach(absl::FunctionRef<void(Client&)> visit) const;

 private:
  mutable std::mutex mutex_;
  std::map<uint64_t, Client*> clients_;
  std::atomic<size_t> size_ = 0;
};

}  // namespace scoria::server
