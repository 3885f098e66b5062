#include "events/alarms.h"

#include <algorithm>

#include "store/edit.h"

namespace scoria::events {
namespace {

using std::chrono::milliseconds;

// Bounds how long an alarm outlives the call that set it.
constexpr milliseconds kLongestDelay = std::chrono::minutes(1);
// Bounds how often all alarms are looked through.
constexpr milliseconds kShortestRest{5};

}  // namespace

void Alarms::Set(int db, std::string_view key, milliseconds delay) {
  const Clock::time_point time = Clock::now() + std::min(delay, kLongestDelay);
  {
    const std::lock_guard lock(mutex_);
    const auto [alarm, is_new] = times_.try_emplace({db, std::string(key)}, time);
    if (!is_new && alarm->second <= time) return;
    alarm->second = time;
  }
  std::call_once(started_,
                 [this] { worker_.Start("scoria-alarms", [this] { return RingDue(); }); });
  worker_.Schedule(kShortestRest);
}

Worker::Rest Alarms::RingDue() {
  std::vector<std::pair<int, std::string>> due;
  Worker::Rest rest;
  {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    std::erase_if(times_, [&](const auto& alarm) {
      if (alarm.second <= now) {
        due.push_back(alarm.first);
        return true;
      }
      const auto left =
          std::max(std::chrono::ceil<milliseconds>(alarm.second - now), kShortestRest);
      rest = std::min(left, rest.value_or(left));
      return false;
    });
  }
  for (const auto& [db, key] : due) Ring(db, key);
  return rest;
}

void Alarms::Ring(int db, const std::string& key) {
  const store::Change change{db, key, store::EventClass::kSilent, {}};
  try {
    // Under the lock, the call that set the alarm has joined its queue.
    const std::string_view locked = key;
    const store::Edit edit(store_, {.keys = {&locked, 1}, .db = db});
    waiters_.Alert({&change, 1});
  } catch (const Fault&) {
    return;  // the store cannot be read, so no try could succeed
  }
  waiters_.Serve(absl::MakeConstSpan(&change, 1));
}

}  // namespace scoria::events
