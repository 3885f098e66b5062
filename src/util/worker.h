#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace scoria {

// A thread that repeats one step of background work, and uses no CPU between steps.
class Worker {
 public:
  // How long to rest before the next step; nullopt rests until Wake() or Schedule().
  using Rest = std::optional<std::chrono::milliseconds>;

  ~Worker() { Stop(); }

  // `name` shows in process listings: 15 characters at most.
  void Start(const char* name, std::function<Rest()> step);
  // Makes sure that a step begins after this call. Cheap when one is already due.
  void Wake();
  // The same, after `delay` at most, so that the work of many calls is done in one step. Every
  // call gives the same delay.
  void Schedule(std::chrono::milliseconds delay);
  // Waits for the running step. No step follows.
  void Stop();
  bool stopping() const { return stopping_; }

 private:
  void DueIn(std::chrono::milliseconds delay);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> woken_ = false;
  std::atomic<bool> scheduled_ = false;
  std::atomic<bool> stopping_ = false;
  std::optional<std::chrono::steady_clock::time_point> due_;
  std::thread thread_;
};

}  // namespace scoria
