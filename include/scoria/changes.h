#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace scoria {

// What Db::OnChange() reports. The views are valid only during the callback.
struct KeyChange {
  int db = 0;
  std::string_view key;
  // Redis's name for the keyspace event, such as "set", "hdel" or "expired". Three have no key:
  // "flushdb", "swapdb", and "overflow", which stands for changes to any database that were dropped
  // because the callback fell 64 MB behind.
  std::string_view event;
};

using ChangeCallback = std::function<void(const KeyChange&)>;

// Keeps a callback subscribed, and the directory open. Destroying it waits for a running call, so
// the callback itself must not do that; changes that it has not yet been given are dropped.
class [[nodiscard]] Subscription {
 public:
  struct State;
  explicit Subscription(std::unique_ptr<State> state);
  Subscription(Subscription&&) noexcept;
  Subscription& operator=(Subscription&&) noexcept;
  ~Subscription();

 private:
  std::unique_ptr<State> state_;
};

}  // namespace scoria
