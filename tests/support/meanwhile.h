#pragma once

#include <chrono>
#include <functional>
#include <thread>

namespace scoria::test {

// Repeats `step` on a thread of its own, with a pause each time, until the result is destroyed.
inline std::jthread Meanwhile(std::chrono::microseconds pause, std::function<void()> step) {
  return std::jthread([pause, step = std::move(step)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      step();
      std::this_thread::sleep_for(pause);
    }
  });
}

}  // namespace scoria::test
