#pragma once

#include <list>
#include <map>
#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "server/stats/counters.h"

namespace scoria::store {
class Store;
}

namespace scoria::server {

// The counts behind INFO. Each thread adds to its own, and a reader sums them. Thread-safe.
class Stats {
 public:
  // Per second, between the last two calls of Sample().
  struct Rates {
    double commands = 0;
    double bytes_in = 0;
    double bytes_out = 0;
  };

  Stats(store::Store& store, size_t commands);

  // The calling thread's counters. The thread belongs to this server, and ends before it does.
  Counters& Local() {
    static thread_local Counters* local = nullptr;
    if (local == nullptr) local = &AddThread();
    return *local;
  }
  void CountError(const absl::Status& status);

  // Both since the last Reset(). Errors are counted by their first word.
  Counters Total() const;
  std::map<std::string, uint64_t> Errors() const;
  void Reset();

  // Due every second or so.
  void Sample();
  Rates rates() const;
  // Notes the memory in use now, and returns the most that has been noted.
  uint64_t PeakMemory(uint64_t used);

 private:
  Counters& AddThread();
  Counters SinceStart() const;

  store::Store& store_;
  const size_t commands_;
  mutable std::mutex mutex_;
  std::list<Counters> threads_;
  Counters at_reset_;
  std::map<std::string, uint64_t> errors_;
  int64_t sampled_at_ = 0;
  Rates sampled_totals_;
  Rates rates_;
  uint64_t peak_memory_ = 0;
};

}  // namespace scoria::server
