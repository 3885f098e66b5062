#include <CLI/CLI.hpp>
#include <csignal>
#include <iostream>

#include "scoria/db.h"
#include "scoria/server.h"
#include "subcommand.h"
#include "util/status.h"

namespace scoria::tool {
namespace {

struct Flags {
  DatabaseFlags database;
  ServerOptions server;
  std::string fsync = "always";
};

absl::Status Serve(Flags& flags) {
  // Blocked before any thread starts, so that only sigwait() sees them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  Options& options = flags.database.options;
  options.fsync = flags.fsync == "always" ? Fsync::kAlways : Fsync::kEverySecond;
  options.log = [](LogLevel, std::string_view message) { std::cerr << message << '\n'; };
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Db> db, Db::Open(flags.database.dir, options));
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Server> server, Server::Start(*db, flags.server));
  std::cerr << "ready on " << flags.server.bind << " port " << server->port() << '\n';
  int signal = 0;
  sigwait(&stop_signals, &signal);
  return db->Sync();
}

}  // namespace

Action DefineServe(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  app.description("Serve a database to Redis clients");
  app.footer("Example:\n  scoria serve --dir data --memory 4gb");
  flags->database.AddTo(app);
  app.add_option("--bind", flags->server.bind, "The address to listen on")->capture_default_str();
  app.add_option("--port", flags->server.port, "The TCP port")->capture_default_str();
  app.add_option("--fsync", flags->fsync, "When writes are synced")
      ->check(CLI::IsMember({"always", "everysec"}))
      ->capture_default_str();
  app.add_option("--threads", flags->server.threads, "Event loops; one per two cores by default")
      ->check(CLI::Range(1, 256));
  return [flags] { return Serve(*flags); };
}

}  // namespace scoria::tool
