#include "scoria/server.h"

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <thread>

#include "api/state.h"
#include "events/script_control.h"
#include "server/connection.h"
#include "server/listener.h"

namespace scoria {
namespace {

// Workers mostly wait for the disk, so there are more of them than cores.
constexpr size_t kWorkers = 32;
constexpr unsigned kMaxDefaultLoops = 8;

}  // namespace

struct Server::State {
  explicit State(std::shared_ptr<Instance> instance) : shared(std::move(instance)) {}

  ~State() {
    for (const auto& loop : loops) loop->Stop();
    shared.instance->script_control().KillAllDuring([this] { workers.join(); });
  }

  server::Shared shared;
  std::vector<std::unique_ptr<server::EventLoop>> loops;
  asio::thread_pool workers{kWorkers};
  std::unique_ptr<server::Listener> listener;
};

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Db& db, const ServerOptions& options) {
  auto state = std::make_unique<State>(db.state().instance);
  server::Shared& shared = state->shared;
  shared.offload = [&shared, &workers = state->workers](std::function<void()> task) {
    shared.instance->script_control().WhenNotWaiting(
        [&workers, task = std::move(task)]() mutable { asio::post(workers, std::move(task)); });
  };
  const unsigned threads =
      options.threads != 0
          ? options.threads
          : std::clamp(std::thread::hardware_concurrency() / 2, 1U, kMaxDefaultLoops);
  std::vector<server::EventLoop*> loops;
  while (loops.size() < threads) {
    loops.push_back(state->loops.emplace_back(std::make_unique<server::EventLoop>(shared)).get());
  }
  const auto serve = [&shared](server::EventLoop& loop, std::unique_ptr<server::Transport> client) {
    loop.Add(std::make_shared<server::Connection>(shared, loop, std::move(client)));
  };
  SCORIA_ASSIGN_OR_RETURN(state->listener,
                          server::Listener::Open(options.bind, options.port, loops, serve));
  return std::make_unique<Server>(std::move(state));
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}

Server::~Server() = default;

uint16_t Server::port() const { return state_->listener->port(); }

}  // namespace scoria
