#pragma once

#include <map>

#include "events/waiters.h"
#include "util/worker.h"

namespace scoria::events {

// Gives a key's blocked calls another turn at a set time, for those that the mere passing of time
// can satisfy. Thread-safe. Its thread starts with the first alarm.
class Alarms {
 public:
  Alarms(store::Store& store, Waiters& waiters) : store_(store), waiters_(waiters) {}

  // The turn may come sooner, so each try that fails sets its alarm again.
  void Set(int db, std::string_view key, std::chrono::milliseconds delay);

 private:
  using Clock = std::chrono::steady_clock;

  Worker::Rest RingDue();
  void Ring(int db, const std::string& key);

  store::Store& store_;
  Waiters& waiters_;
  std::mutex mutex_;
  std::map<std::pair<int, std::string>, Clock::time_point> times_;
  std::once_flag started_;
  Worker worker_;
};

}  // namespace scoria::events
