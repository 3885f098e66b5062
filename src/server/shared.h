#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <set>

#include "commands/call.h"
#include "commands/table.h"
#include "server/access/denial_log.h"
#include "server/access/users.h"
#include "server/backups.h"
#include "server/clients.h"
#include "server/config/settings.h"
#include "server/pause.h"
#include "server/stats/slow_log.h"
#include "server/stats/stats.h"
#include "types/instance.h"

namespace scoria::server {

// What a server asks of the program that it runs in. Each may be empty, and is called on any
// thread.
struct Owner {
  // For SHUTDOWN. It only asks: the server cannot be destroyed from here.
  std::function<void()> stop = {};
  // Told of the settings after each CONFIG SET.
  std::function<void(const Settings&)> reconfigured = {};
};

// What all of a server's connections have in common.
struct Shared {
  Shared(std::shared_ptr<Instance> served, Owner given);
  // For handlers of the server's own commands.
  static Shared& Of(const commands::Call& call);

  std::shared_ptr<const Settings> settings() const { return settings_.load(); }
  // Puts `changed` into effect.
  void Configure(Settings changed);

  // Every command reads these, and they seldom change.
  const std::shared_ptr<Instance> instance;
  const commands::CommandTable table;
  // Rises when the settings or the users change. A client keeps a copy of both until it does.
  std::atomic<uint64_t> epoch = 1;
  Clients monitors;
  Pause pause;

  const Owner owner;
  const int64_t started_at;  // in steady nanoseconds
  const std::string run_id;
  // Runs a task on a thread that may block.
  std::function<void(std::function<void()>)> offload;

  // Held by whoever changes or saves the settings or the users.
  std::mutex administration;
  // Those that CONFIG SET has changed, for CONFIG REWRITE.
  std::set<const Setting*> changed_settings;
  Users users;
  DenialLog denials;

  std::atomic<uint64_t> next_client_id = 1;
  std::mutex welcoming;
  Clients clients;
  Stats stats;
  SlowLog slow_log;
  LatencyLog latency;
  Backups backups;

 private:
  std::atomic<std::shared_ptr<const Settings>> settings_;
};

}  // namespace scoria::server
