#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "store/change.h"
#include "store/record.h"

namespace scoria::store {
class Edit;
class Store;
}  // namespace scoria::store

namespace scoria::events {

class Waiter;

// When a wait gives up; nullopt is never.
using GiveUpTime = std::optional<std::chrono::steady_clock::time_point>;

// What a blocked call is waiting for.
struct Need {
  // It tries again when one of these changes and holds a value of `type`.
  absl::Span<const std::string_view> keys;
  store::Type type;
  // It also tries again when one is deleted or gets another type, as XREADGROUP does.
  bool notices_loss = false;
};

// The queues of blocked calls, one per key. A writer serves them itself, right after it unlocks.
class Waiters {
 public:
  struct Key {
    int db;
    std::string name;
  };
  using Keys = std::vector<Key>;

  // While one exists its thread waits for no lock and no disk in order to serve. The keys that it
  // therefore leaves are added to `left`, and must be given to Serve() on another thread.
  class Hurry {
   public:
    explicit Hurry(Keys& left);
    Hurry(const Hurry&) = delete;
    Hurry& operator=(const Hurry&) = delete;
    ~Hurry();
  };

  explicit Waiters(store::Observer& observer) : observer_(observer) {}

  // Under the changed keys' locks: gives their waiters another turn.
  void Alert(absl::Span<const store::Change> changes);
  // With no locks held: lets those waiters try, in order of arrival.
  void Serve(absl::Span<const store::Change> changes);
  void Serve(Keys keys);
  // Whether this thread is running some waiter's attempt.
  static bool Serving();

  // Those of the keys that `edit` has locked whose waiters have yet to take their turn. A newcomer
  // lets go of its locks and serves these first.
  Keys Due(const store::Edit& edit);

  // Ends the waits of the threads that sleep on behalf of `owner`, and returns when they have left.
  void Dismiss(const void* owner);

  // The number of blocked calls, and of keys that they wait for.
  size_t size() const { return size_; }
  size_t keys();

 private:
  friend class Waiter;
  using Line = std::list<std::shared_ptr<Waiter>>;
  struct Queue {
    Line line;
    // The first that has not tried since the key last changed.
    Line::iterator turn = line.end();
    size_t noticing_loss = 0;
  };

  void Add(const std::shared_ptr<Waiter>& waiter, bool try_again);
  void Remove(Waiter& waiter);
  // The callers of these two hold `mutex_`.
  Queue* Find(int db, const std::string& key);
  void ForEachQueue(absl::Span<const store::Change> changes,
                    absl::FunctionRef<void(int, const std::string&, Queue&)> visit);
  std::shared_ptr<Waiter> NextFor(const Key& key);
  // Returns false if that would have meant waiting.
  bool GiveTurn(const Key& key, Waiter& waiter, bool may_wait);
  // Under the key's lock: moves its queue on, and says whether `waiter` should try.
  bool TakeTurn(const Key& key, const Waiter& waiter, std::optional<store::Type> found);

  store::Observer& observer_;
  std::atomic<size_t> size_ = 0;
  std::mutex mutex_;
  std::array<absl::node_hash_map<std::string, Queue>, store::kDatabases> queues_;
  absl::flat_hash_map<Waiter*, const void*> sleepers_;  // with their owners
  std::condition_variable sleeper_left_;
};

// One blocked call. Thread-safe.
class Waiter : public std::enable_shared_from_this<Waiter> {
 public:
  // Runs on a writer's thread, in an edit with the scope of the first try. If it returns false the
  // edit is dropped and the wait goes on. It never runs once the wait has ended.
  using Attempt = std::function<absl::StatusOr<bool>(store::Edit&)>;

  struct Outcome {
    // False, if the wait was cancelled without an error.
    absl::StatusOr<bool> served;
    // Must be logged before the outcome is shown.
    store::Ticket ticket = 0;
  };

  // Call this from the first try, which found nothing. The waiter joins the queues when `edit`
  // commits, under its locks, so it misses no write. Call Settle() after that.
  // `on_end` may be empty. It is called once, on any thread, and must not use the waiter.
  static std::shared_ptr<Waiter> Enlist(Waiters& waiters, store::Store& store, store::Edit& edit,
                                        const Need& need, Attempt attempt,
                                        std::function<void()> on_end);
  // Makes up for a first try that let go of its locks early, as a long read does.
  void Settle();

  // Ends the wait, after any attempt that is under way. Returns false if it had ended already.
  bool Cancel(absl::Status cause = {});
  bool ended() const { return ended_; }
  // Once it has ended.
  const Outcome& outcome() const { return outcome_; }
  // Blocks this thread until the wait ends and its outcome is logged. See Waiters::Dismiss().
  absl::StatusOr<bool> Sleep(GiveUpTime give_up, const void* owner);

 private:
  friend class Waiters;

  Waiter(Waiters& waiters, store::Store& store, const store::Edit& edit, const Need& need);
  // The caller holds `mutex_`.
  void End(Outcome outcome);

  Waiters& waiters_;
  store::Store& store_;
  const int db_;
  const store::Type type_;
  const bool notices_loss_;
  const bool writes_;
  const bool may_have_unlocked_;
  const std::vector<std::string> locked_keys_;
  std::vector<std::string> keys_;                // without repeats
  std::vector<Waiters::Line::iterator> places_;  // one for each key, while it is queued
  Attempt attempt_;
  std::function<void()> on_end_;

  // Held during an attempt. Taken after key locks, and before the mutex of `waiters_`.
  std::mutex mutex_;
  std::condition_variable ending_;
  std::atomic<bool> ended_ = false;
  Outcome outcome_;
};

}  // namespace scoria::events
