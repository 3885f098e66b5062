#pragma once

#include <array>
#include <atomic>

#include "scoria/statistics.h"

namespace scoria::store {

class Store;

// Takes tens of microseconds, and waits for no key.
DbStatistics StatisticsOf(Store& store);

// Counts the lookups of keys, with a cache line for each thread.
class LookupCounts {
 public:
  void Add(bool found);
  uint64_t Total(bool found) const;

 private:
  struct alignas(64) Stripe {
    std::array<std::atomic<uint64_t>, 2> counts = {};
  };
  std::array<Stripe, 64> stripes_;
};

}  // namespace scoria::store
