#include "util/worker.h"

#include <pthread.h>

namespace scoria {

void Worker::Start(const char* name, std::function<Rest()> step) {
  thread_ = std::thread([this, name, step = std::move(step)] {
    pthread_setname_np(pthread_self(), name);
    while (!stopping_) {
      const Rest rest = step();
      std::unique_lock lock(mutex_);
      if (rest) DueIn(*rest);
      while (!woken_ && !stopping_) {
        if (!due_) {
          changed_.wait(lock);
        } else if (const auto due = *due_;
                   changed_.wait_until(lock, due) == std::cv_status::timeout) {
          break;
        }
      }
      due_.reset();
      woken_ = false;
      scheduled_ = false;
    }
  });
}

void Worker::DueIn(std::chrono::milliseconds delay) {
  const auto due = std::chrono::steady_clock::now() + delay;
  if (!due_ || due < *due_) due_ = due;
}

void Worker::Schedule(std::chrono::milliseconds delay) {
  if (scheduled_) return;
  {
    const std::lock_guard lock(mutex_);
    scheduled_ = true;
    DueIn(delay);
  }
  changed_.notify_one();
}

void Worker::Wake() {
  if (woken_) return;
  {
    const std::lock_guard lock(mutex_);
    woken_ = true;
  }
  changed_.notify_one();
}

void Worker::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

}  // namespace scoria
