#pragma once

#include <chrono>
#include <cstdint>

namespace scoria::server {

inline constexpr int64_t kNanosPerSecond = 1'000'000'000;

// For durations. Always positive.
inline int64_t SteadyNanos() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline int64_t UnixMicros() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::floor<std::chrono::microseconds>(now).count();
}

inline int64_t UnixSeconds() { return UnixMicros() / 1'000'000; }

}  // namespace scoria::server
