#include "events/script_control.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "util/text.h"

namespace scoria::events {
namespace {

constexpr std::string_view kAllowedWhileBusy[] = {
    "auth", "discard", "function|kill", "function|stats", "hello",  "multi",
    "quit", "reset",   "script|kill",   "shutdown",       "unwatch"};

absl::Status Busy(ScriptControl::Kind kind) {
  return absl::UnavailableError(Cat("BUSY Redis is busy running a script. You can only call ",
                                    kind == ScriptControl::Kind::kScript ? "SCRIPT" : "FUNCTION",
                                    " KILL or SHUTDOWN NOSAVE."));
}

}  // namespace

void ScriptControl::Begin(Running running) {
  const std::lock_guard lock(mutex_);
  running_ = std::move(running);
}

void ScriptControl::TurnBusy() {
  if (busy_) return;
  const std::lock_guard lock(mutex_);
  busy_ = true;
  turn_changed_.notify_all();
  ReleaseWaiting();
}

void ScriptControl::End() {
  const std::lock_guard lock(mutex_);
  running_.reset();
  busy_ = killed_ = false;
  ReleaseWaiting();
}

void ScriptControl::ReleaseWaiting() {
  for (const auto& start : std::exchange(waiting_, {})) start();
}

absl::Status ScriptControl::AdmitWhileBusy(std::string_view command) const {
  const std::lock_guard lock(mutex_);
  if (!running_ || std::ranges::count(kAllowedWhileBusy, command) != 0) return absl::OkStatus();
  return Busy(running_->kind);
}

void ScriptControl::WhenNotWaiting(std::function<void()> start) {
  const std::lock_guard lock(mutex_);
  if (running_ && !busy_ && closers_ == 0) {
    waiting_.push_back(std::move(start));
  } else {
    start();
  }
}

absl::Status ScriptControl::InTurn(absl::FunctionRef<absl::Status()> script) {
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [this] { return !turn_taken_ || busy_; });
  if (busy_) return Busy(running_->kind);
  turn_taken_ = true;
  lock.unlock();
  const absl::Cleanup pass_on = [&] {
    lock.lock();
    turn_taken_ = false;
    turn_changed_.notify_one();
  };
  return script();
}

std::optional<ScriptControl::Running> ScriptControl::running() const {
  const std::lock_guard lock(mutex_);
  return running_;
}

absl::Status ScriptControl::Kill(Kind kind) {
  const std::lock_guard lock(mutex_);
  if (!running_) return absl::FailedPreconditionError("NOTBUSY No scripts in execution right now.");
  if (running_->kind != kind) return Busy(running_->kind);
  killed_ = true;
  return absl::OkStatus();
}

void ScriptControl::KillAllDuring(absl::FunctionRef<void()> wait) {
  {
    const std::lock_guard lock(mutex_);
    ++closers_;
    ReleaseWaiting();
  }
  wait();
  --closers_;
}

}  // namespace scoria::events
