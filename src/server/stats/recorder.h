#pragma once

#include <string>
#include <vector>

#include "commands/session.h"
#include "server/config/settings.h"

namespace scoria::server {

class Client;

// Times one client's commands, and tells the counters, SLOWLOG, LATENCY and MONITOR of them. One
// command's end is the next one's start, so each costs a single reading of the clock.
class Recorder {
 public:
  explicit Recorder(Client& client) : client_(client) {}

  void Configure(const Settings& settings);
  // Before a run of commands. Forgets an EXEC or a script that was abandoned.
  void Restart();
  // `command` is about to be queued or run.
  void Admitted(const commands::Command& command) {
    if (command.spec->Has(commands::kNoScript)) NoteContainer(command);
  }
  void Ran(const commands::Command& command, Names words, const absl::Status& status);
  void Refused(const commands::Command* command, const absl::Status& status);

  bool in_exec() const { return exec_.command != nullptr; }
  bool in_script() const { return script_.command != nullptr; }
  // When the last command ended, in steady nanoseconds.
  int64_t now() const { return now_; }

 private:
  // A running command that runs others.
  struct Container {
    const commands::Command* command = nullptr;
    int64_t start = 0;
  };

  void NoteContainer(const commands::Command& command);
  void NoteSlow(const commands::Command& command, Names words, int64_t nanos);
  void ShowMonitors(const commands::Command& command, Names words, bool ends_script);

  Client& client_;
  int64_t now_ = 0;
  // Commands that are quicker concern neither log.
  int64_t slow_micros_ = 0;
  Container exec_;
  Container script_;
  // MONITOR's lines for the commands of a container, which may yet be abandoned and run again.
  std::string unshown_;
  size_t script_lines_at_ = 0;
};

}  // namespace scoria::server
