#pragma once

#include <atomic>
#include <cstddef>

namespace scoria {

// Counts the threads that have asked, from zero. For giving each a cache line of its own.
inline size_t ThreadNumber() {
  static std::atomic<size_t> threads = 0;
  thread_local const size_t number = threads++;
  return number;
}

}  // namespace scoria
