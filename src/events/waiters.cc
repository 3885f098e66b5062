#include "events/waiters.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "store/entry.h"
#include "store/store.h"
#include "util/status.h"

namespace scoria::events {
namespace {

// The keys that this thread has yet to serve. An attempt that writes adds to them instead of
// recursing, so a chain of BLMOVEs needs no stack.
thread_local Waiters::Keys* agenda = nullptr;
thread_local Waiters::Keys* left_in_hurry = nullptr;

}  // namespace

Waiters::Hurry::Hurry(Keys& left) { left_in_hurry = &left; }

Waiters::Hurry::~Hurry() { left_in_hurry = nullptr; }

bool Waiters::Serving() { return agenda != nullptr; }

Waiters::Queue* Waiters::Find(int db, const std::string& key) {
  const auto found = queues_[db].find(key);
  return found == queues_[db].end() ? nullptr : &found->second;
}

void Waiters::ForEachQueue(absl::Span<const store::Change> changes,
                           absl::FunctionRef<void(int, const std::string&, Queue&)> visit) {
  for (const store::Change& change : changes) {
    if (change.kind == store::EventClass::kFlush || change.kind == store::EventClass::kSwap) {
      for (auto& [key, queue] : queues_[change.db]) visit(change.db, key, queue);
    } else if (Queue* const queue = Find(change.db, change.key)) {
      visit(change.db, change.key, *queue);
    }
  }
}

void Waiters::Alert(absl::Span<const store::Change> changes) {
  if (size_ == 0) return;
  const std::lock_guard lock(mutex_);
  ForEachQueue(changes,
               [](int, const std::string&, Queue& queue) { queue.turn = queue.line.begin(); });
}

void Waiters::Serve(absl::Span<const store::Change> changes) {
  if (size_ == 0) return;
  Keys keys;
  {
    const std::lock_guard lock(mutex_);
    ForEachQueue(changes, [&](int db, const std::string& key, Queue&) {
      if (keys.empty() || keys.back().db != db || keys.back().name != key)
        keys.push_back({db, key});
    });
  }
  Serve(std::move(keys));
}

void Waiters::Serve(Keys keys) {
  if (agenda != nullptr) {
    std::ranges::move(keys, std::back_inserter(*agenda));
    return;
  }
  agenda = &keys;
  const absl::Cleanup finish = [] { agenda = nullptr; };
  for (size_t next = 0; next < keys.size(); ++next) {
    const Key key = std::move(keys[next]);
    while (const std::shared_ptr<Waiter> waiter = NextFor(key)) {
      if (GiveTurn(key, *waiter, /*may_wait=*/left_in_hurry == nullptr)) continue;
      left_in_hurry->push_back(key);
      break;
    }
  }
}

std::shared_ptr<Waiter> Waiters::NextFor(const Key& key) {
  const std::lock_guard lock(mutex_);
  const Queue* const queue = Find(key.db, key.name);
  return queue == nullptr || queue->turn == queue->line.end() ? nullptr : *queue->turn;
}

bool Waiters::TakeTurn(const Key& key, const Waiter& waiter, std::optional<store::Type> found) {
  const std::lock_guard lock(mutex_);
  Queue* const queue = Find(key.db, key.name);
  // Another thread may have served or written while this one was taking the locks.
  if (queue == nullptr || queue->turn == queue->line.end() || queue->turn->get() != &waiter) {
    return false;
  }
  queue->turn = !found && queue->noticing_loss == 0 ? queue->line.end() : std::next(queue->turn);
  return found == waiter.type_ || waiter.notices_loss_;
}

bool Waiters::GiveTurn(const Key& key, Waiter& waiter, bool may_wait) {
  const std::vector<std::string_view> locked(waiter.locked_keys_.begin(),
                                             waiter.locked_keys_.end());
  std::optional<store::Edit> edit;
  std::unique_lock lock(waiter.mutex_, std::defer_lock);
  try {
    edit.emplace(
        waiter.store_,
        store::Scope{.keys = locked, .writes = waiter.writes_, .may_wait = may_wait, .db = key.db});
    std::optional<store::Type> found;
    if (const store::Entry entry(*edit, key.name); entry.exists()) found = entry.header().type;
    if (!may_wait && !lock.try_lock()) return false;
    if (may_wait) lock.lock();
    if (!TakeTurn(key, waiter, found)) return true;

    absl::StatusOr<bool> served = waiter.attempt_(*edit);
    if (edit->interrupted() || IsWouldBlock(served.status())) Raise(WouldBlock());
    if (served.ok() && !*served) return true;
    const store::Ticket ticket = served.ok() ? ValueOrRaise(edit->Commit()) : edit->Seen();
    waiter.End({std::move(served), ticket});
  } catch (const Fault& fault) {
    if (!may_wait && IsWouldBlock(fault.status())) {
      const std::lock_guard queues_lock(mutex_);
      if (Queue* const queue = Find(key.db, key.name)) queue->turn = queue->line.begin();
      return false;
    }
    if (!lock.owns_lock()) lock.lock();
    if (!waiter.ended_) waiter.End({fault.status()});
  }
  return true;
}

Waiters::Keys Waiters::Due(const store::Edit& edit) {
  Keys due;
  if (size_ == 0) return due;
  const std::lock_guard lock(mutex_);
  for (const std::string_view name : edit.scope().keys) {
    Key key{edit.db(), std::string(name)};
    const Queue* const queue = Find(key.db, key.name);
    if (queue != nullptr && queue->turn != queue->line.end()) due.push_back(std::move(key));
  }
  return due;
}

void Waiters::Add(const std::shared_ptr<Waiter>& waiter, bool try_again) {
  const std::lock_guard lock(mutex_);
  for (const std::string& key : waiter->keys_) {
    Queue& queue = queues_[waiter->db_][key];
    waiter->places_.push_back(queue.line.insert(queue.line.end(), waiter));
    if (try_again && queue.turn == queue.line.end()) queue.turn = waiter->places_.back();
    queue.noticing_loss += waiter->notices_loss_;
  }
  ++size_;
  observer_.AddInterest(1);
}

void Waiters::Remove(Waiter& waiter) {
  const std::lock_guard lock(mutex_);
  if (waiter.places_.empty()) return;
  for (size_t index = 0; index < waiter.places_.size(); ++index) {
    const auto found = queues_[waiter.db_].find(waiter.keys_[index]);
    Queue& queue = found->second;
    if (queue.turn == waiter.places_[index]) ++queue.turn;
    queue.line.erase(waiter.places_[index]);
    queue.noticing_loss -= waiter.notices_loss_;
    if (queue.line.empty()) queues_[waiter.db_].erase(found);
  }
  waiter.places_.clear();
  --size_;
  observer_.AddInterest(-1);
}

void Waiters::Dismiss(const void* owner) {
  std::unique_lock lock(mutex_);
  const auto owned = [owner](const auto& sleeper) { return sleeper.second == owner; };
  while (true) {
    const auto sleeper = std::find_if(sleepers_.begin(), sleepers_.end(), owned);
    if (sleeper == sleepers_.end()) return;
    const std::shared_ptr<Waiter> waiter = sleeper->first->shared_from_this();
    lock.unlock();
    waiter->Cancel(absl::CancelledError("the database was closed"));
    lock.lock();
    sleeper_left_.wait(lock, [&] { return !sleepers_.contains(waiter.get()); });
  }
}

size_t Waiters::keys() {
  const std::lock_guard lock(mutex_);
  size_t keys = 0;
  for (const auto& by_key : queues_) keys += by_key.size();
  return keys;
}

Waiter::Waiter(Waiters& waiters, store::Store& store, const store::Edit& edit, const Need& need)
    : waiters_(waiters),
      store_(store),
      db_(edit.db()),
      type_(need.type),
      notices_loss_(need.notices_loss),
      writes_(edit.scope().writes),
      may_have_unlocked_(!writes_ && edit.scope().may_wait),
      locked_keys_(edit.scope().keys.begin(), edit.scope().keys.end()),
      keys_(need.keys.begin(), need.keys.end()) {
  std::ranges::sort(keys_);
  keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
}

std::shared_ptr<Waiter> Waiter::Enlist(Waiters& waiters, store::Store& store, store::Edit& edit,
                                       const Need& need, Attempt attempt,
                                       std::function<void()> on_end) {
  std::shared_ptr<Waiter> waiter(new Waiter(waiters, store, edit, need));
  waiter->attempt_ = std::move(attempt);
  waiter->on_end_ = std::move(on_end);
  edit.OnCommit(
      [waiter](store::Ticket) { waiter->waiters_.Add(waiter, waiter->may_have_unlocked_); });
  return waiter;
}

void Waiter::Settle() {
  if (!may_have_unlocked_) return;
  Waiters::Keys keys;
  for (const std::string& key : keys_) keys.push_back({db_, key});
  waiters_.Serve(std::move(keys));
}

void Waiter::End(Outcome outcome) {
  waiters_.Remove(*this);
  outcome_ = std::move(outcome);
  ended_ = true;
  ending_.notify_all();
  if (on_end_) std::exchange(on_end_, nullptr)();
}

bool Waiter::Cancel(absl::Status cause) {
  const std::lock_guard lock(mutex_);
  if (ended_) return false;
  End({cause.ok() ? absl::StatusOr<bool>(false) : std::move(cause)});
  return true;
}

absl::StatusOr<bool> Waiter::Sleep(GiveUpTime give_up, const void* owner) {
  {
    const std::lock_guard lock(waiters_.mutex_);
    waiters_.sleepers_[this] = owner;
  }
  const absl::Cleanup leave = [this] {
    const std::lock_guard lock(waiters_.mutex_);
    waiters_.sleepers_.erase(this);
    waiters_.sleeper_left_.notify_all();
  };
  {
    std::unique_lock lock(mutex_);
    const auto has_ended = [this] { return ended(); };
    if (!give_up) {
      ending_.wait(lock, has_ended);
    } else if (!ending_.wait_until(lock, *give_up, has_ended)) {
      End({false});
    }
  }
  SCORIA_RETURN_IF_ERROR(store_.Await(outcome_.ticket));
  return outcome_.served;
}

}  // namespace scoria::events
