#include "server/pause.h"

#include <algorithm>
#include <utility>

#include "server/clock.h"

namespace scoria::server {
namespace {

// A century, which keeps the timer's arithmetic in range.
constexpr int64_t kMaxMillis = int64_t{100} * 365 * 24 * 3600 * 1000;

int64_t SteadyMillis() { return SteadyNanos() / 1'000'000; }

}  // namespace

Pause::Pause() {
  timer_.Start("scoria-pause", [this] { return EndIfDue(); });
}

void Pause::Begin(Mode mode, int64_t millis) {
  const std::lock_guard lock(mutex_);
  mode_ = std::max(mode_.load(), mode);
  end_millis_ = std::max(end_millis_, SteadyMillis() + std::min(millis, kMaxMillis));
  timer_.Wake();
}

void Pause::End() {
  {
    const std::lock_guard lock(mutex_);
    end_millis_ = 0;
  }
  EndIfDue();
}

Worker::Rest Pause::EndIfDue() {
  std::unique_lock lock(mutex_);
  if (const int64_t left = end_millis_ - SteadyMillis(); left > 0) {
    return std::chrono::milliseconds(left);
  }
  mode_ = Mode::kNone;
  const auto released = std::exchange(waiting_, {});
  lock.unlock();
  for (const auto& resume : released) resume();
  return std::nullopt;
}

void Pause::Await(std::function<void()> resume) {
  std::unique_lock lock(mutex_);
  if (mode_ != Mode::kNone) {
    waiting_.push_back(std::move(resume));
    return;
  }
  lock.unlock();
  resume();
}

void Pause::Close() {
  timer_.Stop();
  End();
}

}  // namespace scoria::server
