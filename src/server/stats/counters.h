#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

namespace scoria::server {

// For a counter that only one thread raises, which needs no locked instruction.
inline void Increase(std::atomic<uint64_t>& counter, uint64_t amount = 1) {
  counter.store(counter.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

enum class Counter : size_t {
  kConnections,
  kRejectedConnections,
  kOverflowedClients,
  kCommands,
  kBytesIn,
  kBytesOut,
  kReads,
  kWrites,
  kDeniedAuth,
  kDeniedCommand,
  kDeniedKey,
  kDeniedChannel,
  // Kept by the store. They are here so that CONFIG RESETSTAT covers them.
  kExpiredKeys,
  kKeyHits,
  kKeyMisses,
  kEnd,
};

// Each command has these. Bucket n counts the calls that took up to 2^n microseconds.
enum class PerCommand : size_t { kCalls, kNanos, kFailed, kRejected, kFirstBucket };
inline constexpr size_t kLatencyBuckets = 28;

// A server's counts, as one thread has seen them or as a sum. Only one thread may add to them.
class Counters {
 public:
  explicit Counters(size_t commands) : cells_(Cell(commands, PerCommand::kCalls)) {}

  void Add(Counter counter, uint64_t amount = 1) {
    Increase(cells_[static_cast<size_t>(counter)], amount);
  }
  void Add(size_t command, PerCommand counter, uint64_t amount = 1) {
    Increase(cells_[Cell(command, counter)], amount);
  }
  void AddCall(size_t command, uint64_t nanos) {
    Add(Counter::kCommands);
    Add(command, PerCommand::kCalls);
    Add(command, PerCommand::kNanos, nanos);
    const size_t bucket = std::min<size_t>(std::bit_width(nanos / 1000), kLatencyBuckets - 1);
    Increase(cells_[Cell(command, PerCommand::kFirstBucket) + bucket]);
  }
  // `sign` is 1 or -1.
  void AddAll(const Counters& other, int sign) {
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      Increase(cells_[cell], other.cells_[cell] * static_cast<uint64_t>(sign));
    }
  }

  uint64_t Get(Counter counter) const { return cells_[static_cast<size_t>(counter)]; }
  uint64_t Get(size_t command, PerCommand counter) const { return cells_[Cell(command, counter)]; }
  uint64_t Bucket(size_t command, size_t bucket) const {
    return cells_[Cell(command, PerCommand::kFirstBucket) + bucket];
  }

 private:
  static size_t Cell(size_t command, PerCommand counter) {
    constexpr size_t kPerCommand = static_cast<size_t>(PerCommand::kFirstBucket) + kLatencyBuckets;
    return static_cast<size_t>(Counter::kEnd) + command * kPerCommand +
           static_cast<size_t>(counter);
  }

  std::vector<std::atomic<uint64_t>> cells_;
};

}  // namespace scoria::server
