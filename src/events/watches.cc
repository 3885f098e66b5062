#include "events/watches.h"

#include <algorithm>

#include "store/entry.h"

namespace scoria::events {

using store::EventClass;

namespace {

// Intact() judges expiry by the deadline: the key may go before or after the WATCH.
bool Trips(EventClass kind) {
  return kind != EventClass::kExpired && kind != EventClass::kStreamState &&
         kind != EventClass::kWakeOnly;
}

}  // namespace

void Watches::Trip(absl::Span<const store::Change> changes) {
  if (count_ == 0) return;
  const std::lock_guard lock(mutex_);
  for (const store::Change& change : changes) {
    const auto& by_key = watchers_[change.db];
    if (change.kind == EventClass::kFlush || change.kind == EventClass::kSwap) {
      for (const auto& [key, watchers] : by_key) {
        for (const Watcher& watcher : watchers) {
          if (watcher.existed) watcher.watch->broken_ = true;
          if (change.kind == EventClass::kSwap) watcher.watch->swapped_ = true;
        }
      }
    } else if (Trips(change.kind)) {
      const auto found = by_key.find(change.key);
      if (found == by_key.end()) continue;
      for (const Watcher& watcher : found->second) watcher.watch->broken_ = true;
    }
  }
}

void Watch::Add(store::Edit& edit, std::string_view key) {
  const store::Entry entry(edit, key);
  const std::lock_guard lock(watches_.mutex_);
  std::vector<Watches::Watcher>& watchers = watches_.watchers_[edit.db()][std::string(key)];
  if (std::ranges::find(watchers, this, &Watches::Watcher::watch) != watchers.end()) return;
  watchers.push_back({this, entry.exists()});
  if (!entry.exists()) missing_.push_back(keys_.size());
  keys_.push_back({edit.db(), std::string(key), entry.header().deadline});
  ++watches_.count_;
  watches_.observer_.AddInterest(1);
}

bool Watch::Intact(store::Edit& edit) const {
  const auto expired = [&](const Key& key) {
    return key.deadline != 0 && key.deadline <= edit.now();
  };
  const auto arrived = [&](size_t index) {
    return store::Entry(edit, keys_[index].db, keys_[index].name).exists();
  };
  return !broken_ && std::ranges::none_of(keys_, expired) &&
         !(swapped_ && std::ranges::any_of(missing_, arrived));
}

void Watch::Clear() {
  if (keys_.empty()) return;
  const std::lock_guard lock(watches_.mutex_);
  for (const Key& key : keys_) {
    auto& by_key = watches_.watchers_[key.db];
    const auto found = by_key.find(key.name);
    std::erase_if(found->second, [this](const auto& watcher) { return watcher.watch == this; });
    if (found->second.empty()) by_key.erase(found);
  }
  watches_.count_ -= keys_.size();
  watches_.observer_.AddInterest(-static_cast<int64_t>(keys_.size()));
  keys_.clear();
  missing_.clear();
  broken_ = false;
  swapped_ = false;
}

}  // namespace scoria::events
