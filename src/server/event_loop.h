#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "store/layout.h"

namespace asio {
class io_context;
}

namespace scoria::server {

class Connection;
struct Shared;

// A thread that serves some of the connections. It never waits for a lock or reads the disk.
class EventLoop {
 public:
  explicit EventLoop(Shared& shared);
  ~EventLoop();

  asio::io_context& io() const;
  // From any thread.
  void Post(std::function<void()> task);
  // From any thread. Calls Connection::OnWake(); all that are woken in one turn share one task.
  void Wake(std::weak_ptr<Connection> connection);
  // Closes the connections, and returns when the thread has ended.
  void Stop();

  // The rest is for the loop's own thread.
  void Add(const std::shared_ptr<Connection>& connection);
  void Remove(const std::shared_ptr<Connection>& connection) { connections_.erase(connection); }
  // Calls Connection::OnLogged() once `ticket` has been logged, or has failed to be. All the
  // connections of one turn of the loop share one write.
  void AwaitLog(std::shared_ptr<Connection> connection, store::Ticket ticket);
  // Runs `task` at `time`. Dropping the result cancels it, unless it is already due.
  std::shared_ptr<void> At(std::chrono::steady_clock::time_point time, std::function<void()> task);

 private:
  struct Threads;

  using Connections = std::vector<std::shared_ptr<Connection>>;

  void EndTurn();
  void WakeTurn();
  static void Release(const Connections& connections);

  Shared& shared_;
  std::mutex woken_mutex_;
  std::vector<std::weak_ptr<Connection>> woken_;
  std::unique_ptr<Threads> threads_;
  absl::flat_hash_set<std::shared_ptr<Connection>> connections_;
  Connections sendable_;
  Connections awaiting_;
  store::Ticket awaited_ = 0;
};

}  // namespace scoria::server
