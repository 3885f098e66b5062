#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "util/worker.h"

namespace scoria::server {

// CLIENT PAUSE. A client that is held up waits here, and takes no thread. Thread-safe.
class Pause {
 public:
  enum class Mode { kNone, kWrites, kAll };

  Pause();

  Mode mode() const { return mode_.load(std::memory_order_relaxed); }
  // Of two pauses, the stricter mode and the later end hold.
  void Begin(Mode mode, int64_t millis);
  void End();
  // Calls `resume` once there is no pause, on any thread.
  void Await(std::function<void()> resume);
  // Ends any pause, and returns once every `resume` has.
  void Close();

 private:
  Worker::Rest EndIfDue();

  std::mutex mutex_;
  std::atomic<Mode> mode_ = Mode::kNone;
  int64_t end_millis_ = 0;
  std::vector<std::function<void()>> waiting_;
  Worker timer_;
};

}  // namespace scoria::server
