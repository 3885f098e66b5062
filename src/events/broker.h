#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <shared_mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "events/mailbox.h"

namespace scoria::events {

// What can be subscribed to. Shard channels are a name space of their own, which no pattern
// matches.
enum class Topic : uint8_t { kChannel, kPattern, kShard };
inline constexpr size_t kTopics = 3;

// Pub/sub: who listens to what. Thread-safe.
class Broker {
 public:
  // `topic` is kChannel or kShard. Returns the number of deliveries, each held until `ticket` is
  // logged.
  uint64_t Publish(Topic topic, std::string_view channel, std::string_view payload,
                   store::Ticket ticket);
  // What Publish() would return now.
  uint64_t Audience(Topic topic, std::string_view channel);

  // The names that have subscribers, and how many one has.
  std::vector<std::string> Names(Topic topic, std::optional<std::string_view> pattern = {});
  size_t CountNames(Topic topic);
  size_t CountSubscribers(Topic topic, std::string_view name);
  bool idle() const { return subscriptions_ == 0; }

 private:
  friend class Subscriber;
  using Mailboxes = absl::flat_hash_set<Mailbox*>;
  using Table = absl::flat_hash_map<std::string, Mailboxes>;

  Table& TableOf(Topic topic) { return tables_[static_cast<size_t>(topic)]; }
  // `visit` gets the pattern that matched, or null for the channel's own subscribers.
  template <class Visit>
  uint64_t ForEachAudience(Topic topic, std::string_view channel, Visit visit);

  std::shared_mutex mutex_;
  std::array<Table, kTopics> tables_;
  std::atomic<size_t> subscriptions_ = 0;
};

// One client's subscriptions. For one thread at a time, except that any may read the counts.
class Subscriber {
 public:
  using NameSet = std::set<std::string, std::less<>>;

  Subscriber(Broker& broker, Mailbox& mailbox) : broker_(broker), mailbox_(mailbox) {}
  Subscriber(const Subscriber&) = delete;
  Subscriber& operator=(const Subscriber&) = delete;
  ~Subscriber() { Clear(); }

  void Add(Topic topic, std::string_view name);
  // Nothing more is delivered for `name` once this returns.
  void Remove(Topic topic, std::string_view name);
  void Clear();

  const NameSet& names(Topic topic) const { return names_[static_cast<size_t>(topic)]; }
  size_t count(Topic topic) const { return counts_[static_cast<size_t>(topic)]; }
  bool active() const { return total_ != 0; }

 private:
  void Count(Topic topic, int change);

  Broker& broker_;
  Mailbox& mailbox_;
  std::array<NameSet, kTopics> names_;
  std::array<std::atomic<size_t>, kTopics> counts_ = {};
  std::atomic<size_t> total_ = 0;
};

}  // namespace scoria::events
