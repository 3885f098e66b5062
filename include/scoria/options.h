#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string_view>

namespace scoria {

// A moment on the wall clock, to the millisecond.
using Deadline = std::chrono::sys_time<std::chrono::milliseconds>;

enum class Fsync {
  // A call that returned survives power loss. Concurrent calls share one sync.
  kAlways,
  // A call that returned survives a crash of the process. Power loss may take the last second.
  kEverySecond,
};

enum class LogLevel { kInfo, kWarning, kError };

struct Options {
  // Bytes for all caches and write buffers together. At least kMinMemory.
  size_t memory = size_t{1} << 30;
  Fsync fsync = Fsync::kAlways;
  // If false, a directory that holds no database is an error, and is not created.
  bool create_if_missing = true;
  // The time that deadlines are judged by; the system clock if empty. Called from any thread.
  std::function<Deadline()> clock = {};
  // Receives one-line reports of trouble in background work. Called from any thread, and must not
  // use the database. Nothing is printed if empty.
  std::function<void(LogLevel, std::string_view)> log = {};

  static constexpr size_t kMinMemory = size_t{16} << 20;
};

}  // namespace scoria
