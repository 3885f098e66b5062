#include "server/event_loop.h"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <asio/thread_pool.hpp>
#include <thread>

#include "server/connection.h"

namespace scoria::server {

struct EventLoop::Threads {
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> idle = asio::make_work_guard(io);
  // Waits for syncs, while the loop fills the next group.
  asio::thread_pool logger{1};
  std::thread loop{[this] {
    pthread_setname_np(pthread_self(), "scoria-loop");
    io.run();
  }};
};

EventLoop::EventLoop(Shared& shared) : shared_(shared), threads_(std::make_unique<Threads>()) {}

EventLoop::~EventLoop() {
  Stop();
  threads_->logger.join();
  connections_.clear();
  awaiting_.clear();
  sendable_.clear();
}

asio::io_context& EventLoop::io() const { return threads_->io; }

void EventLoop::Post(std::function<void()> task) { asio::post(threads_->io, std::move(task)); }

void EventLoop::Wake(std::weak_ptr<Connection> connection) {
  const std::lock_guard lock(woken_mutex_);
  if (woken_.empty()) Post([this] { WakeTurn(); });
  woken_.push_back(std::move(connection));
}

void EventLoop::WakeTurn() {
  std::vector<std::weak_ptr<Connection>> woken;
  {
    const std::lock_guard lock(woken_mutex_);
    woken.swap(woken_);
  }
  for (const auto& weak : woken) {
    if (const std::shared_ptr<Connection> connection = weak.lock()) connection->OnWake();
  }
}

std::shared_ptr<void> EventLoop::At(std::chrono::steady_clock::time_point time,
                                    std::function<void()> task) {
  auto timer = std::make_shared<asio::steady_timer>(threads_->io, time);
  timer->async_wait([task = std::move(task)](const std::error_code& cancelled) {
    if (!cancelled) task();
  });
  return timer;
}

void EventLoop::Stop() {
  if (!threads_->loop.joinable()) return;
  Post([this] {
    for (const auto& connection : std::exchange(connections_, {})) connection->Close();
    threads_->io.stop();
  });
  threads_->loop.join();
}

void EventLoop::Add(const std::shared_ptr<Connection>& connection) {
  connections_.insert(connection);
  connection->Start();
}

void EventLoop::AwaitLog(std::shared_ptr<Connection> connection, store::Ticket ticket) {
  // This runs after the handlers that are ready now, and so after their writes. Replies that wait
  // for nothing go then as well: sent together, they wake a client's thread once.
  if (awaiting_.empty() && sendable_.empty()) Post([this] { EndTurn(); });
  (ticket == 0 ? sendable_ : awaiting_).push_back(std::move(connection));
  awaited_ = std::max(awaited_, ticket);
}

void EventLoop::EndTurn() {
  store::Store& store = shared_.instance->store();
  const Connections sendable = std::exchange(sendable_, {});
  Connections awaiting = std::exchange(awaiting_, {});
  // Each connection asks again for its own outcome.
  if (awaiting.empty() || store.AwaitIsQuick()) {
    if (!awaiting.empty()) store.Await(awaited_).IgnoreError();
    Release(awaiting);
  } else {
    asio::post(threads_->logger,
               [this, &store, ticket = awaited_, awaiting = std::move(awaiting)]() mutable {
                 store.Await(ticket).IgnoreError();
                 Post([awaiting = std::move(awaiting)] { Release(awaiting); });
               });
  }
  Release(sendable);
}

void EventLoop::Release(const Connections& connections) {
  for (const auto& connection : connections) connection->OnLogged();
}

}  // namespace scoria::server
