#include "server/stats/recorder.h"

#include "absl/strings/str_format.h"
#include "server/access/secrets.h"
#include "server/client.h"
#include "server/clock.h"
#include "util/text.h"

namespace scoria::server {
namespace {

// With more than this held back, a container's lines are shown before it has ended.
constexpr size_t kMaxUnshownBytes = size_t{1} << 20;
// A monitor sees this much of one argument.
constexpr size_t kMaxShownWordBytes = size_t{1} << 20;

}  // namespace

void Recorder::Configure(const Settings& settings) {
  constexpr int64_t kNever = std::numeric_limits<int64_t>::max() / 1000;
  const int64_t spike_millis = std::min(settings.latency_monitor_threshold, kNever);
  slow_micros_ =
      std::min(settings.slowlog_log_slower_than < 0 ? kNever : settings.slowlog_log_slower_than,
               spike_millis == 0 ? kNever : spike_millis * 1000);
}

void Recorder::Restart() {
  now_ = SteadyNanos();
  exec_ = script_ = {};
  unshown_.clear();
}

void Recorder::NoteContainer(const Command& command) {
  if (in_script()) return;
  if (command.spec->name == "exec") {
    exec_ = {&command, now_};
  } else if (command.spec->Has(commands::kRunsScript) &&
             (in_exec() || !client_.session().queue())) {
    script_ = {&command, now_};
    script_lines_at_ = unshown_.size();
  }
}

void Recorder::Ran(const Command& command, Names words, const absl::Status& status) {
  int64_t start = std::exchange(now_, SteadyNanos());
  const bool ends_script = script_.command == &command;
  if (ends_script) start = std::exchange(script_, {}).start;
  if (exec_.command == &command) start = std::exchange(exec_, {}).start;
  const int64_t nanos = now_ - start;

  Shared& shared = client_.shared();
  Counters& counters = shared.stats.Local();
  counters.AddCall(command.index, nanos);
  if (!status.ok()) {
    counters.Add(command.index, PerCommand::kFailed);
    shared.stats.CountError(status);
  }
  if (nanos / 1000 >= slow_micros_) NoteSlow(command, words, nanos);
  if (shared.monitors.size() != 0 || !unshown_.empty()) ShowMonitors(command, words, ends_script);
}

void Recorder::Refused(const Command* command, const absl::Status& status) {
  Stats& stats = client_.shared().stats;
  if (command != nullptr) stats.Local().Add(command->index, PerCommand::kRejected);
  stats.CountError(status);
  if (script_.command == command) script_ = {};
  if (exec_.command == command) exec_ = {};
}

void Recorder::NoteSlow(const Command& command, Names words, int64_t nanos) {
  Shared& shared = client_.shared();
  const Settings& settings = client_.settings();
  const int64_t micros = nanos / 1000;
  const int64_t slow = settings.slowlog_log_slower_than;
  // EXEC's commands have entries of their own.
  if (slow >= 0 && micros >= slow && command.spec->name != "exec") {
    shared.slow_log.Add(
        {.micros = micros, .address = client_.peer().address, .client_name = client_.labels().name},
        *command.spec, words, settings.slowlog_max_len);
  }
  const int64_t spike = settings.latency_monitor_threshold;
  if (spike > 0 && micros / 1000 >= spike) {
    shared.latency.Add(command.spec->Has(commands::kFast) ? "fast-command" : "command",
                       micros / 1000);
  }
}

void Recorder::ShowMonitors(const Command& command, Names words, bool ends_script) {
  if (!command.spec->Has(commands::kAdmin)) {
    const Peer& peer = client_.peer();
    const std::string source =
        peer.unix_socket ? "unix:" + peer.address.substr(0, peer.address.rfind(':')) : peer.address;
    const int64_t micros = UnixMicros();
    std::string line =
        absl::StrFormat("+%d.%06d [%d %s]", micros / 1'000'000, micros % 1'000'000,
                        client_.session().context().db, in_script() ? "lua" : source);
    for (size_t at = 0; at < words.size(); ++at) {
      line += Cat(" ", Quoted(ShownWord(*command.spec, words, at).substr(0, kMaxShownWordBytes)));
    }
    // A script is shown ahead of the commands that it ran.
    unshown_.insert(ends_script ? script_lines_at_ : unshown_.size(), line + "\r\n");
  }
  if ((in_exec() || in_script()) && unshown_.size() < kMaxUnshownBytes) return;
  script_lines_at_ = 0;
  if (unshown_.empty()) return;
  const auto lines =
      std::make_shared<const events::Message>(events::Message{.body = std::exchange(unshown_, {})});
  client_.shared().monitors.ForEach([&](Client& monitor) { monitor.mailbox().Deliver(lines); });
}

}  // namespace scoria::server
