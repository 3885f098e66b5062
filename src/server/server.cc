#include "scoria/server.h"

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <thread>

#include "api/state.h"
#include "events/script_control.h"
#include "server/admission.h"
#include "server/clock.h"
#include "server/connection.h"
#include "server/listener.h"
#include "server/start.h"
#include "store/statistics.h"
#include "util/text.h"

namespace scoria {
namespace server {
namespace {

// Workers mostly wait for the disk, so there are more of them than cores.
constexpr size_t kWorkers = 32;
constexpr unsigned kMaxDefaultLoops = 8;
constexpr int64_t kMaxHandshakeSeconds = 10;

void Welcome(Shared& shared, EventLoop& loop, std::unique_ptr<Transport> transport) {
  // Loops take turns, so that the count of clients is right when it is compared with the limit.
  const std::lock_guard lock(shared.welcoming);
  const absl::Status verdict =
      AdmitConnection(transport->peer(), *shared.settings(), *shared.users.Find(kDefaultUser),
                      shared.clients.size());
  shared.stats.Local().Add(verdict.ok() ? Counter::kConnections : Counter::kRejectedConnections);
  if (verdict.ok()) {
    loop.Add(std::make_shared<Connection>(shared, loop, std::move(transport)));
    return;
  }
  resp::Reply refusal;
  refusal.Error(verdict);
  transport->WriteNow(refusal.bytes());
}

void CloseIdleClients(Shared& shared) {
  const std::shared_ptr<const Settings> settings = shared.settings();
  if (settings->timeout == 0 && settings->tls_port == 0) return;
  const int64_t now = SteadyNanos();
  shared.clients.ForEach([&](Client& client) {
    const Client::Activity last = client.activity();
    if (last.busy || last.blocked || last.subscribed() || client.monitoring()) return;
    const int64_t limit = client.progress().handshaking ? kMaxHandshakeSeconds : settings->timeout;
    if (limit != 0 &&
        now - std::max(last.at, client.progress().sent_at.load()) > limit * kNanosPerSecond) {
      client.Kill();
    }
  });
}

}  // namespace
}  // namespace server

struct Server::State {
  State(std::shared_ptr<Instance> instance, server::Owner owner)
      : shared(std::move(instance), std::move(owner)) {}

  ~State() {
    ticker.Stop();
    for (const auto& loop : loops) loop->Stop();
    shared.pause.Close();
    shared.instance->script_control().KillAllDuring([this] { workers.join(); });
  }

  server::Shared shared;
  std::vector<std::unique_ptr<server::EventLoop>> loops;
  asio::thread_pool workers{server::kWorkers};
  std::unique_ptr<server::Listener> listener;
  Worker ticker;
};

absl::StatusOr<std::unique_ptr<Server>> server::StartServer(Db& db, Settings settings,
                                                            Owner owner) {
  auto state = std::make_unique<Server::State>(db.state().instance, std::move(owner));
  Shared& shared = state->shared;
  shared.offload = [&shared, &workers = state->workers](std::function<void()> task) {
    shared.instance->script_control().WhenNotWaiting(
        [&workers, task = std::move(task)]() mutable { asio::post(workers, std::move(task)); });
  };
  settings.dir = shared.instance->store().path();
  settings.memory =
      static_cast<int64_t>(store::StatisticsOf(shared.instance->store()).memory_budget);
  if (settings.threads == 0) {
    settings.threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, kMaxDefaultLoops);
  }
  SCORIA_RETURN_IF_ERROR(shared.users.Load(settings));
  shared.Configure(settings);

  std::vector<EventLoop*> loops;
  while (std::ssize(loops) < settings.threads) {
    loops.push_back(state->loops.emplace_back(std::make_unique<EventLoop>(shared)).get());
  }
  SCORIA_ASSIGN_OR_RETURN(
      state->listener, Listener::Open(shared, loops, std::bind_front(Welcome, std::ref(shared))));
  settings.port = state->listener->port();
  shared.Configure(std::move(settings));
  state->listener->Start();
  state->ticker.Start("scoria-ticker", [&shared] {
    shared.stats.Sample();
    CloseIdleClients(shared);
    return std::chrono::seconds(1);
  });
  return std::make_unique<Server>(std::move(state));
}

absl::StatusOr<std::unique_ptr<Server>> Server::Start(Db& db, const ServerOptions& options) {
  const bool always = db.state().instance->store().fsync() == Fsync::kAlways;
  server::Settings settings{.fsync = always ? "always" : "everysec",
                            .threads = options.threads,
                            .bind = options.bind,
                            .port = options.port};
  for (const auto& [name, value] : options.settings) {
    const server::Setting* const setting = server::FindSetting(name);
    if (setting == nullptr || setting->Has(server::Setting::kOfProgram)) {
      return absl::InvalidArgumentError(Cat("an embedded server has no setting ", Quoted(name)));
    }
    if (const absl::Status status = setting->Set(settings, value); !status.ok()) {
      return absl::InvalidArgumentError(Cat(name, ": ", status.message()));
    }
  }
  return server::StartServer(db, std::move(settings), {.stop = options.on_shutdown});
}

Server::Server(std::unique_ptr<State> state) : state_(std::move(state)) {}

Server::~Server() = default;

uint16_t Server::port() const { return state_->listener->port(); }

std::vector<std::string> Server::Addresses() const { return state_->listener->Addresses(); }

}  // namespace scoria
