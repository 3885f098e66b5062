#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "absl/strings/str_format.h"
#include "events/hub.h"
#include "events/script_control.h"
#include "server/client.h"
#include "server/clock.h"
#include "server/server_commands.h"
#include "server/stats/mean_ttl.h"
#include "server/version.h"
#include "store/statistics.h"
#include "types/run.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

// What the sections draw on, and the text so far.
struct Report {
  template <class... Parts>
  void Add(std::string_view name, const Parts&... value) {
    text += Cat(name, ":", value..., "\r\n");
  }
  void AddBytes(std::string_view name, uint64_t bytes) {
    auto size = static_cast<double>(bytes);
    const char* unit = "BKMGTP";
    for (; size >= 1024 && unit[1] != '\0'; ++unit) size /= 1024;
    Add(name, bytes);
    Add(Cat(name, "_human"), absl::StrFormat("%.*f%c", *unit == 'B' ? 0 : 2, size, *unit));
  }

  const Context& context;
  Shared& shared;
  const Settings& settings;
  const DbStatistics stored;
  const Counters counts;
  std::string text = {};
};

std::string Decimal(double number) { return absl::StrFormat("%.2f", number); }

double Ratio(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

void ServerSection(Report& report) {
  utsname system = {};
  uname(&system);
  std::error_code unknown;
  const int64_t uptime = (SteadyNanos() - report.shared.started_at) / kNanosPerSecond;
  report.Add("redis_version", kRedisVersion);
  report.Add("scoria_version", SCORIA_VERSION);
  report.Add("redis_mode", "standalone");
  report.Add("os", system.sysname, " ", system.release, " ", system.machine);
  report.Add("arch_bits", 8 * sizeof(void*));
  report.Add("process_id", getpid());
  report.Add("run_id", report.shared.run_id);
  report.Add("tcp_port",
             report.settings.port != 0 ? report.settings.port : report.settings.tls_port);
  report.Add("server_time_usec", UnixMicros());
  report.Add("uptime_in_seconds", uptime);
  report.Add("uptime_in_days", uptime / (int64_t{24} * 3600));
  report.Add("executable", std::filesystem::read_symlink("/proc/self/exe", unknown).native());
  report.Add("config_file", report.settings.config_file);
}

void ClientsSection(Report& report) {
  std::vector<Client::Activity> clients;
  report.shared.clients.ForEach([&](Client& client) {
    if (!client.killed()) clients.push_back(client.activity());
  });
  const auto count = [&](auto has) { return std::ranges::count_if(clients, has); };
  size_t max_input = 0;
  uint64_t max_output = 0;
  size_t watched = 0;
  for (const Client::Activity& client : clients) {
    max_input = std::max(max_input, client.input_bytes);
    max_output = std::max(max_output, client.output_bytes);
    watched += client.watched;
  }
  report.Add("connected_clients", clients.size());
  report.Add("cluster_connections", 0);
  report.Add("maxclients", report.settings.maxclients);
  report.Add("client_recent_max_input_buffer", max_input);
  report.Add("client_recent_max_output_buffer", max_output);
  report.Add("blocked_clients", count([](const auto& client) { return client.blocked; }));
  report.Add("tracking_clients", count([](const auto& client) { return client.redirect >= 0; }));
  report.Add("pubsub_clients", count([](const auto& client) { return client.subscribed(); }));
  report.Add("watching_clients", count([](const auto& client) { return client.watched != 0; }));
  report.Add("total_watched_keys", watched);
}

void MemorySection(Report& report) {
  const uint64_t page = sysconf(_SC_PAGESIZE);
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  const uint64_t used = report.stored.memory_bytes();
  const uint64_t peak = report.shared.stats.PeakMemory(used);
  report.AddBytes("used_memory", used);
  report.AddBytes("used_memory_rss", resident_pages * page);
  report.AddBytes("used_memory_peak", peak);
  report.Add("used_memory_peak_perc", Decimal(100 * Ratio(used, peak)), "%");
  report.AddBytes("total_system_memory", sysconf(_SC_PHYS_PAGES) * page);
  const auto& lua = report.shared.instance->script_control().statistics;
  report.AddBytes("used_memory_lua", lua.script_memory);
  report.Add("used_memory_vm_eval", lua.script_memory.load());
  report.Add("used_memory_vm_functions", lua.function_memory.load());
  report.AddBytes("used_memory_vm_total", lua.script_memory + lua.function_memory);
  report.Add("number_of_cached_scripts", lua.scripts.load());
  report.AddBytes("maxmemory", report.stored.memory_budget);
  report.Add("maxmemory_policy", "noeviction");
}

void PersistenceSection(Report& report) {
  // The server listens only once the database is open, and every write is logged.
  report.Add("loading", 0);
  report.Add("async_loading", 0);
  const Backups& backups = report.shared.backups;
  report.Add("rdb_bgsave_in_progress", backups.running() ? 1 : 0);
  report.Add("rdb_last_save_time", backups.last_time());
  report.Add("rdb_last_bgsave_status", backups.last_failed() ? "err" : "ok");
  report.Add("rdb_saves", backups.made());
  report.Add("aof_enabled", 1);
  report.Add("aof_rewrite_in_progress", backups.checkpointing ? 1 : 0);
  report.Add("aof_last_write_status", report.stored.write_failed ? "err" : "ok");
  report.Add("aof_current_size", report.stored.journal_bytes);
}

void StatsSection(Report& report) {
  const auto add = [&](std::string_view name, Counter counter) {
    report.Add(name, report.counts.Get(counter));
  };
  const Stats::Rates rates = report.shared.stats.rates();
  uint64_t errors = 0;
  for (const auto& [code, count] : report.shared.stats.Errors()) errors += count;
  add("total_connections_received", Counter::kConnections);
  add("total_commands_processed", Counter::kCommands);
  report.Add("instantaneous_ops_per_sec", std::llround(rates.commands));
  add("total_net_input_bytes", Counter::kBytesIn);
  add("total_net_output_bytes", Counter::kBytesOut);
  report.Add("instantaneous_input_kbps", Decimal(rates.bytes_in / 1024));
  report.Add("instantaneous_output_kbps", Decimal(rates.bytes_out / 1024));
  add("rejected_connections", Counter::kRejectedConnections);
  add("expired_keys", Counter::kExpiredKeys);
  report.Add("evicted_keys", 0);
  add("keyspace_hits", Counter::kKeyHits);
  add("keyspace_misses", Counter::kKeyMisses);
  events::Broker& broker = report.shared.instance->events().broker();
  report.Add("pubsub_channels", broker.CountNames(events::Topic::kChannel));
  report.Add("pubsub_patterns", broker.CountNames(events::Topic::kPattern));
  report.Add("pubsubshard_channels", broker.CountNames(events::Topic::kShard));
  report.Add("total_error_replies", errors);
  add("total_reads_processed", Counter::kReads);
  add("total_writes_processed", Counter::kWrites);
  add("client_output_buffer_limit_disconnections", Counter::kOverflowedClients);
  add("acl_access_denied_auth", Counter::kDeniedAuth);
  add("acl_access_denied_cmd", Counter::kDeniedCommand);
  add("acl_access_denied_key", Counter::kDeniedKey);
  add("acl_access_denied_channel", Counter::kDeniedChannel);
}

void ReplicationSection(Report& report) {
  report.Add("role", "master");
  report.Add("connected_slaves", 0);
  report.Add("master_repl_offset", 0);
}

void CpuSection(Report& report) {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](timeval time) {
    return absl::StrFormat("%d.%06d", time.tv_sec, time.tv_usec);
  };
  report.Add("used_cpu_sys", seconds(usage.ru_stime));
  report.Add("used_cpu_user", seconds(usage.ru_utime));
}

void CommandStatsSection(Report& report) {
  for (const Command& command : report.shared.table.commands()) {
    const auto get = [&](PerCommand counter) { return report.counts.Get(command.index, counter); };
    const uint64_t calls = get(PerCommand::kCalls);
    if (calls == 0 && get(PerCommand::kRejected) == 0) continue;
    report.Add(Cat("cmdstat_", command.spec->name), "calls=", calls,
               ",usec=", get(PerCommand::kNanos) / 1000,
               ",usec_per_call=", Decimal(Ratio(get(PerCommand::kNanos), calls) / 1000),
               ",rejected_calls=", get(PerCommand::kRejected),
               ",failed_calls=", get(PerCommand::kFailed));
  }
}

void ErrorStatsSection(Report& report) {
  for (const auto& [code, count] : report.shared.stats.Errors()) {
    report.Add("errorstat_" + code, "count=", count);
  }
}

void ClusterSection(Report& report) { report.Add("cluster_enabled", 0); }

void EngineSection(Report& report) {
  using S = DbStatistics;
  static constexpr std::pair<std::string_view, uint64_t S::*> kFigures[] = {
      {"row_cache_bytes", &S::row_cache_bytes},
      {"row_cache_rows", &S::row_cache_rows},
      {"row_cache_hits", &S::row_cache_hits},
      {"row_cache_misses", &S::row_cache_misses},
      {"block_cache_bytes", &S::block_cache_bytes},
      {"memtable_bytes", &S::memtable_bytes},
      {"backlog_bytes", &S::backlog_bytes},
      {"backlog_limit", &S::backlog_limit},
      {"journal_bytes", &S::journal_bytes},
      {"groups_logged", &S::groups_logged},
      {"bytes_logged", &S::bytes_logged},
      {"table_bytes", &S::table_bytes},
      {"blob_bytes", &S::blob_bytes},
      {"compaction_debt_bytes", &S::compaction_debt_bytes},
      {"compactions_running", &S::compactions_running},
      {"write_stalls", &S::write_stalls}};
  for (const auto& [name, figure] : kFigures) report.Add(name, report.stored.*figure);
  report.Add("compaction_stalled", report.stored.compaction_stalled ? 1 : 0);
  report.Add("write_failed", report.stored.write_failed ? 1 : 0);
}

// Zero is what Redis shows while it has no estimate. A failing disk must not take INFO down.
int64_t AverageTtl(const Context& context, int db, uint64_t expiring) {
  if (expiring == 0) return 0;
  const auto mean = [&](Edit& edit) -> absl::StatusOr<int64_t> {
    return MeanTtl(edit, db, expiring);
  };
  return Read(context, {}, mean).value_or(0);
}

void KeyspaceSection(Report& report) {
  for (size_t db = 0; db < report.stored.databases.size(); ++db) {
    const auto [keys, expiring] = report.stored.databases[db];
    if (keys == 0) continue;
    report.Add(Cat("db", db), "keys=", keys, ",expires=", expiring,
               ",avg_ttl=", AverageTtl(report.context, static_cast<int>(db), expiring));
  }
}

struct Section {
  std::string_view title;
  void (*write)(Report&);
  bool by_default = true;
};

constexpr Section kSections[] = {
    {"Server", ServerSection},
    {"Clients", ClientsSection},
    {"Memory", MemorySection},
    {"Persistence", PersistenceSection},
    {"Stats", StatsSection},
    {"Replication", ReplicationSection},
    {"CPU", CpuSection},
    {"Commandstats", CommandStatsSection, false},
    {"Errorstats", ErrorStatsSection},
    {"Cluster", ClusterSection},
    {"Engine", EngineSection},
    {"Keyspace", KeyspaceSection},
};

absl::Status Info(Call& call) {
  const Names words = call.args.Rest();
  const auto asked = [&](std::string_view name) {
    return std::ranges::any_of(words, [&](auto word) { return EqualsIgnoreCase(word, name); });
  };
  const bool all = asked("all") || asked("everything");
  const bool usual = words.empty() || asked("default");
  Client& client = Client::Of(call);
  Shared& shared = client.shared();
  client.Publish();
  Report report{call.context, shared, client.settings(),
                store::StatisticsOf(shared.instance->store()), shared.stats.Total()};
  for (const Section& section : kSections) {
    if (!all && !(usual && section.by_default) && !asked(section.title)) continue;
    report.text += Cat(report.text.empty() ? "" : "\r\n", "# ", section.title, "\r\n");
    section.write(report);
  }
  call.reply.Verbatim(report.text);
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"info", -1, kDangerous | kWaits, {}, Info, "[section [section ...]]",
     "Reports on the server, its clients and its data.", "O(clients + commands)",
     "Adds an `engine` section, and leaves out fields about Redis's inner workings. `used_memory` is "
     "that of the caches. `avg_ttl` comes from at most 1,000 keys."},
};
// clang-format on

}  // namespace

commands::CommandGroup InfoCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
