#include <set>

#include "commands/help.h"
#include "server/client.h"
#include "server/clock.h"
#include "server/fields.h"
#include "server/server_commands.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

constexpr int64_t kUsualEntries = 10;
constexpr int64_t kGraphColumns = 50;

absl::Status SlowLogGet(Call& call) {
  if (call.args.left() > 1) return commands::BadSubcommand(call);
  const int64_t count = call.args.done()
                            ? kUsualEntries
                            : call.args.Int64In(-1, std::numeric_limits<int64_t>::max(),
                                                "count should be greater than or equal to -1");
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  const auto entries = Shared::Of(call).slow_log.Latest(static_cast<size_t>(count));
  call.reply.Array(entries.size());
  for (const SlowLog::Entry& entry : entries) {
    call.reply.Array(6);
    for (const int64_t number : {entry.id, entry.unix_seconds, entry.micros}) {
      call.reply.Integer(number);
    }
    call.reply.BulkArray(entry.words);
    call.reply.Bulk(entry.address);
    call.reply.Bulk(entry.client_name);
  }
  return absl::OkStatus();
}

absl::Status SlowLogLen(Call& call) {
  call.reply.Count(Shared::Of(call).slow_log.size());
  return absl::OkStatus();
}

absl::Status SlowLogReset(Call& call) {
  Shared::Of(call).slow_log.Clear();
  return call.Ok();
}

absl::Status Latest(Call& call) {
  const LatencyLog::Events events = Shared::Of(call).latency.All();
  call.reply.Array(events.size());
  for (const auto& [name, history] : events) {
    call.reply.Array(4);
    call.reply.Bulk(name);
    call.reply.Integer(history.spikes.back().unix_seconds);
    call.reply.Integer(history.spikes.back().millis);
    call.reply.Integer(history.worst_millis);
  }
  return absl::OkStatus();
}

LatencyLog::History HistoryOf(const Call& call) {
  return Shared::Of(call).latency.All()[std::string(call.words[2])];
}

absl::Status History(Call& call) {
  const LatencyLog::History history = HistoryOf(call);
  call.reply.Array(history.spikes.size());
  for (const LatencyLog::Spike& spike : history.spikes) {
    call.reply.Array(2);
    call.reply.Integer(spike.unix_seconds);
    call.reply.Integer(spike.millis);
  }
  return absl::OkStatus();
}

std::string Summarize(std::string_view event, const LatencyLog::History& history) {
  int64_t sum = 0;
  for (const LatencyLog::Spike& spike : history.spikes) sum += spike.millis;
  return Cat(event, ": ", history.spikes.size(), " spikes of ", sum / std::ssize(history.spikes),
             " ms on average; the worst was ", history.worst_millis, " ms\n");
}

absl::Status Graph(Call& call) {
  const std::string_view event = call.words[2];
  const LatencyLog::History history = HistoryOf(call);
  if (history.spikes.empty()) {
    return errors::Invalid(Cat("No samples available for event '", event, "'"));
  }
  std::string text = Summarize(event, history);
  for (const LatencyLog::Spike& spike : history.spikes) {
    const std::string bar(spike.millis * kGraphColumns / history.worst_millis, '#');
    text += Cat(bar, " ", spike.millis, " ms, ", UnixSeconds() - spike.unix_seconds, " s ago\n");
  }
  call.reply.Verbatim(text);
  return absl::OkStatus();
}

absl::Status Doctor(Call& call) {
  Shared& shared = Shared::Of(call);
  std::string text;
  for (const auto& [name, history] : shared.latency.All()) text += Summarize(name, history);
  if (!text.empty()) {
    text += "SLOWLOG GET names the commands, and INFO engine shows stalls and cache misses.\n";
  } else if (shared.settings()->latency_monitor_threshold == 0) {
    text = "Nothing is recorded until latency-monitor-threshold is set.\n";
  } else {
    text = "No command has reached latency-monitor-threshold.\n";
  }
  call.reply.Verbatim(text);
  return absl::OkStatus();
}

absl::Status Reset(Call& call) {
  call.reply.Count(Shared::Of(call).latency.Reset(call.args.Rest()));
  return absl::OkStatus();
}

void WriteHistogram(resp::Reply& reply, const Counters& total, size_t command) {
  Fields fields(reply);
  fields["calls"].Count(total.Get(command, PerCommand::kCalls));
  const resp::Reply::Mark start = fields["histogram_usec"].mark();
  uint64_t calls = 0;
  uint64_t buckets = 0;
  for (size_t bucket = 0; bucket < kLatencyBuckets; ++bucket) {
    if (total.Bucket(command, bucket) == 0) continue;
    reply.Count(uint64_t{1} << bucket);
    reply.Count(calls += total.Bucket(command, bucket));
    ++buckets;
  }
  reply.CloseMap(start, buckets);
  fields.Close();
}

absl::Status Histogram(Call& call) {
  const Counters total = Shared::Of(call).stats.Total();
  std::set<std::string, std::less<>> wanted;
  for (const std::string_view name : call.args.Rest()) wanted.insert(Lowercase(name));
  Fields fields(call.reply);
  for (const Command& command : call.session.table().commands()) {
    const std::string_view name = command.spec->name;
    if (total.Get(command.index, PerCommand::kCalls) != 0 &&
        (wanted.empty() || wanted.contains(name) ||
         wanted.contains(name.substr(0, name.find('|'))))) {
      WriteHistogram(fields[name], total, command.index);
    }
  }
  fields.Close();
  return absl::OkStatus();
}

constexpr uint32_t kInspects = kAdmin | kNoScript;
constexpr std::string_view kOwnWording = "The text is scoria's own.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"slowlog", -2, 0, {}, nullptr, "subcommand", "Shows the commands that ran long."},
    {"slowlog|get", -2, kAdmin, {}, SlowLogGet, "[count]", "Lists the latest slow commands.", "O(count)",
     "A duration includes waits for locks and reads, but not the wait for the log to be synced."},
    {"slowlog|len", 2, kAdmin, {}, SlowLogLen, "", "Counts the entries."},
    {"slowlog|reset", 2, kAdmin, {}, SlowLogReset, "", "Drops the entries.", "O(entries)"},
    commands::HelpRow("slowlog|help"),
    {"latency", -2, 0, {}, nullptr, "subcommand", "Shows spikes and spreads of latency."},
    {"latency|latest", 2, kInspects, {}, Latest, "", "Gives each event's latest and worst spike.", "O(1)",
     "The only events are `command` and `fast-command`."},
    {"latency|history", 3, kInspects, {}, History, "event", "Lists an event's latest spikes."},
    {"latency|graph", 3, kInspects, {}, Graph, "event", "Draws an event's latest spikes.", "O(1)", kOwnWording},
    {"latency|doctor", 2, kInspects, {}, Doctor, "", "Sums up the spikes.", "O(1)", kOwnWording},
    {"latency|reset", -2, kInspects, {}, Reset, "[event [event ...]]", "Forgets spikes."},
    {"latency|histogram", -2, kInspects | kWaits, {}, Histogram, "[command [command ...]]",
     "Counts each command's calls by duration.", "O(commands)"},
    commands::HelpRow("latency|help"),
};
// clang-format on

}  // namespace

commands::CommandGroup LatencyCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
