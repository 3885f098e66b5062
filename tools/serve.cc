#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "absl/strings/str_join.h"
#include "allocator.h"
#include "api/state.h"
#include "events/script_control.h"
#include "server/admission.h"
#include "server/config/config_file.h"
#include "server/start.h"
#include "subcommand.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

using server::Setting;
using server::Settings;

// Redis's levels, which have the numbers of spdlog's first four.
constexpr std::array<std::string_view, 4> kLevelNames = {"debug", "verbose", "notice", "warning"};

struct Flags {
  std::string config;
  std::map<const Setting*, std::vector<std::string>> values;
};

// Returns what the file has that means nothing here.
absl::StatusOr<std::vector<std::string>> ReadSettings(const Flags& flags, Settings& settings) {
  std::vector<std::string> notices;
  if (!flags.config.empty()) {
    SCORIA_ASSIGN_OR_RETURN(notices, server::LoadConfigFile(flags.config, settings));
  }
  for (const auto& [setting, words] : flags.values) {
    if (words.empty()) continue;
    if (const absl::Status status = setting->Set(settings, absl::StrJoin(words, " "));
        !status.ok()) {
      return absl::InvalidArgumentError(Cat("--", setting->name, ": ", status.message()));
    }
  }
  if (settings.dir.empty()) {
    return absl::InvalidArgumentError(
        "give the database directory with --dir, or as dir in --config");
  }
  return notices;
}

void SetLogLevel(const Settings& settings) {
  const auto level = std::ranges::find(kLevelNames, settings.loglevel) - kLevelNames.begin();
  spdlog::set_level(level < std::ssize(kLevelNames) ? static_cast<spdlog::level::level_enum>(level)
                                                    : spdlog::level::off);
}

void StartLogging(const Settings& settings) {
  spdlog::set_default_logger(settings.logfile.empty()
                                 ? spdlog::stderr_logger_mt("scoria")
                                 : spdlog::basic_logger_mt("scoria", settings.logfile));
  spdlog::set_pattern("%Y-%m-%d %T.%e %l: %v");
  spdlog::flush_on(spdlog::level::trace);
  SetLogLevel(settings);
}

void Log(LogLevel level, std::string_view message) {
  const auto trouble = level == LogLevel::kError ? spdlog::level::err : spdlog::level::warn;
  spdlog::log(level == LogLevel::kInfo ? spdlog::level::info : trouble, message);
}

// Takes all the descriptors that the system allows, and keeps clients from using them up.
void RaiseFileLimit(Settings& settings) {
  rlimit limit = {};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
  const int64_t most = server::MostClientsForFileLimit();
  if (settings.maxclients <= most) return;
  settings.maxclients = most;
  Log(LogLevel::kWarning,
      Cat("maxclients is lowered to ", most, " to fit the limit on open files"));
}

absl::Status Serve(const Flags& flags) {
  // Blocked before any thread starts, so that only sigwait() sees them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  // A log that no one reads any more is no reason to die.
  std::signal(SIGPIPE, SIG_IGN);

  Settings settings;
  SCORIA_ASSIGN_OR_RETURN(const std::vector<std::string> notices, ReadSettings(flags, settings));
  StartLogging(settings);
  for (const std::string& notice : notices) Log(LogLevel::kWarning, notice);
  RaiseFileLimit(settings);

  Options options{.fsync = settings.FsyncPolicy(), .log = Log};
  if (settings.memory != 0) options.memory = settings.memory;
  TuneAllocator(options.memory);
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Db> db, Db::Open(settings.dir, options));
  db->state().instance->script_control().log = [](int level, std::string_view text) {
    spdlog::log(static_cast<spdlog::level::level_enum>(level), "script: " + Quoted(text));
  };
  const server::Owner owner{.stop = [] { kill(getpid(), SIGTERM); }, .reconfigured = SetLogLevel};
  SCORIA_ASSIGN_OR_RETURN(std::unique_ptr<Server> server,
                          server::StartServer(*db, settings, owner));
  Log(LogLevel::kInfo, Cat("ready on ", absl::StrJoin(server->Addresses(), ", ")));

  int signal = 0;
  sigwait(&stop_signals, &signal);
  Log(LogLevel::kInfo, "stopping");
  server.reset();
  return db->Sync();
}

}  // namespace

Action DefineServe(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  app.description("Serve a database to Redis clients");
  app.footer(
      "Examples:\n  scoria serve --dir data --memory 4gb\n  scoria serve --config redis.conf");
  app.add_option("--config", flags->config,
                 "A file in the manner of redis.conf. Flags override it.")
      ->type_name("FILE");
  for (const Setting& setting : server::SettingTable()) {
    const std::string names =
        Cat("--", setting.name, setting.alias.empty() ? "" : ",--", setting.alias);
    const bool list = setting.Has(Setting::kList);
    const auto keep = [&words = flags->values[&setting]](const CLI::results_t& given) {
      words = given;
      return true;
    };
    app.add_option(names, CLI::callback_t(keep), std::string(setting.help))
        ->type_name(std::string(setting.Form()))
        ->default_str(setting.Get({}))
        ->allow_extra_args(list)
        ->multi_option_policy(list ? CLI::MultiOptionPolicy::TakeAll
                                   : CLI::MultiOptionPolicy::TakeLast);
  }
  return [flags] { return Serve(*flags); };
}

}  // namespace scoria::tool
