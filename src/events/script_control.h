#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "scoria/common.h"

namespace scoria::events {

// What other threads may know of scripts, and do about them, while one has every key locked.
class ScriptControl {
 public:
  enum class Kind { kScript, kFunction };
  struct Running {
    Kind kind;
    std::string name;
    std::vector<std::string> command;
    std::chrono::steady_clock::time_point since;
  };

  // After this long a script is busy: other clients are refused rather than kept waiting. Zero is
  // never.
  std::atomic<int64_t> busy_after_ms = 5000;
  // For the interpreter of scripts, and again for that of functions.
  std::atomic<uint64_t> memory_limit = uint64_t{512} << 20;
  // Receives redis.log(), with levels from 0 (debug) to 3 (warning). Set it before any script runs.
  std::function<void(int level, std::string_view text)> log;

  struct Statistics {
    std::atomic<uint64_t> script_memory = 0;
    std::atomic<uint64_t> function_memory = 0;
    std::atomic<uint64_t> scripts = 0;
    std::atomic<uint64_t> evicted_scripts = 0;
    // As of the last use of the libraries.
    std::atomic<uint64_t> libraries = 0;
    std::atomic<uint64_t> functions = 0;
  } statistics;

  // For a script on a thread that may block. One on an event loop is over too soon to matter.
  void Begin(Running running);
  void TurnBusy();
  bool killed() const { return killed_ || closers_ > 0; }
  void End();

  // OK, or BUSY if a script is busy and `command`, a name in the command table, has to wait for it.
  absl::Status Admit(std::string_view command) const {
    return busy_.load(std::memory_order_relaxed) ? AdmitWhileBusy(command) : absl::OkStatus();
  }
  // Calls `start` now, unless a script is running and is not busy; then as soon as either changes.
  // So work that would wait for the script takes no thread, and can still be refused.
  void WhenNotWaiting(std::function<void()> start);
  // Runs `script` when no other call of this is running one, or gives BUSY if that turns busy
  // first. The key locks would order scripts too, but nothing can end a wait for them.
  absl::Status InTurn(absl::FunctionRef<absl::Status()> script);
  std::optional<Running> running() const;
  // Stops the running script if it is of this kind, and otherwise gives Redis's error.
  absl::Status Kill(Kind kind);
  // Kills every script, running or yet to run, until `wait` returns.
  void KillAllDuring(absl::FunctionRef<void()> wait);

 private:
  absl::Status AdmitWhileBusy(std::string_view command) const;
  void ReleaseWaiting();

  mutable std::mutex mutex_;
  std::optional<Running> running_;
  std::vector<std::function<void()>> waiting_;
  bool turn_taken_ = false;
  std::condition_variable turn_changed_;
  std::atomic<bool> busy_ = false;
  std::atomic<bool> killed_ = false;
  std::atomic<int> closers_ = 0;
};

}  // namespace scoria::events
