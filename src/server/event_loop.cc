#include "server/event_loop.h"

#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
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
}

asio::io_context& EventLoop::io() const { return threads_->io; }

void EventLoop::Post(std::function<void()> task) { asio::post(threads_->io, std::move(task)); }

void EventLoop::Stop() {
  if (!threads_->loop.joinable()) return;
  Post([this] {
    for (const auto& connection : std::exchange(connections_, {})) connection->Close();
    threads_->io.stop();
  });
  threads_->loop.join();
}

void EventLoop::Add(std::shared_ptr<Connection> connection) {
  connections_.insert(connection);
  connection->Start();
}

void EventLoop::AwaitLog(std::shared_ptr<Connection> connection, store::Ticket ticket) {
  // This runs after the handlers that are ready now, and so after their writes.
  if (awaiting_.empty()) Post([this] { LogTurn(); });
  awaiting_.push_back(std::move(connection));
  awaited_ = std::max(awaited_, ticket);
}

void EventLoop::LogTurn() {
  store::Store& store = shared_.instance->store();
  auto release = [connections = std::exchange(awaiting_, {})] {
    for (const auto& connection : connections) connection->OnLogged();
  };
  // Each connection asks again for its own outcome.
  if (store.AwaitIsQuick()) {
    store.Await(awaited_).IgnoreError();
    release();
    return;
  }
  asio::post(threads_->logger,
             [this, &store, ticket = awaited_, release = std::move(release)]() mutable {
               store.Await(ticket).IgnoreError();
               Post(std::move(release));
             });
}

}  // namespace scoria::server
