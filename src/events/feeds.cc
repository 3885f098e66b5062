#include "events/feeds.h"

#include "store/store.h"

namespace scoria::events {

void Feeds::Offer(absl::Span<const store::Change> changes, store::Ticket ticket) {
  if (count_ == 0) return;
  const std::lock_guard lock(mutex_);
  for (Feed* const feed : feeds_) {
    Feed::Backlog& backlog = feed->backlog_;
    for (const store::Change& change : changes) {
      if (store::IsSideEvent(change.kind)) continue;
      backlog.bytes += sizeof(change) + sizeof(ticket) + change.key.size();
      if (backlog.bytes > Feed::kMaxBacklogBytes) break;
      backlog.changes.emplace_back(change, ticket);
    }
    feed->worker_.Wake();
  }
}

Feed::Feed(Feeds& feeds, store::Store& store, std::function<void(const store::Change*)> callback)
    : feeds_(feeds), store_(store), callback_(std::move(callback)) {
  worker_.Start("scoria-feed", [this] {
    Drain();
    return std::nullopt;
  });
  const std::lock_guard lock(feeds_.mutex_);
  feeds_.feeds_.push_back(this);
  ++feeds_.count_;
  feeds_.observer_.AddInterest(1);
}

Feed::~Feed() {
  worker_.Stop();
  const std::lock_guard lock(feeds_.mutex_);
  std::erase(feeds_.feeds_, this);
  --feeds_.count_;
  feeds_.observer_.AddInterest(-1);
}

void Feed::Drain() {
  Backlog taken;
  {
    const std::lock_guard lock(feeds_.mutex_);
    std::swap(taken, backlog_);
  }
  for (const auto& [change, ticket] : taken.changes) {
    if (worker_.stopping()) return;
    // A change whose group could not be logged has been undone.
    if (store_.Await(ticket).ok()) callback_(&change);
  }
  if (taken.bytes > kMaxBacklogBytes) callback_(nullptr);
}

}  // namespace scoria::events
