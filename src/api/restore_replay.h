#pragma once

#include <atomic>
#include <functional>

#include "commands/session.h"
#include "dump/importer.h"

namespace scoria {

// The clock of a database that is being loaded. A log of commands was written while its deadlines
// lay ahead, so it is replayed with the clock held at the start of time, where nothing expires.
class LoadClock {
 public:
  explicit LoadClock(std::function<Deadline()> real) : real_(std::move(real)) {}

  Deadline Now() const { return held_ ? Deadline() : Real(); }
  Deadline Real() const;
  bool held() const { return held_; }
  void Hold(bool held) { held_ = held; }

 private:
  const std::function<Deadline()> real_;
  std::atomic<bool> held_ = false;
};

// Runs the commands of one file, starting in database 0.
class Replayer {
 public:
  Replayer(Instance& instance, LoadClock& clock, dump::Omissions& omissions);

  // Rejects a command that fails. `typed` is as in aof::Runner.
  void Run(Names words, bool typed);

 private:
  void Omit(std::string_view key, std::string_view what);
  // Whether the command is for a database that scoria lacks. Its keys are then left out.
  bool InDatabaseBeyond(const commands::Command& command, Names words);
  // Whether the command renames a key that is left out, or would bring part of such a stream back.
  bool ContinuesOmission(const commands::Command& command, Names words);
  absl::Status RunAtItsTime(const commands::Command& command, Names words, bool typed);
  absl::Status Execute(const commands::Command& command, Names words);

  store::Store& store_;
  LoadClock& clock_;
  dump::Omissions& omissions_;
  commands::Session session_;
  resp::Reply reply_;
  std::optional<int64_t> beyond_;  // the selected database, if there is no such
  uint64_t unlogged_ = 0;
  size_t unlogged_bytes_ = 0;
};

}  // namespace scoria
