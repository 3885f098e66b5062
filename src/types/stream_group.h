#pragma once

#include <algorithm>
#include <map>

#include "types/id_map.h"

namespace scoria {

// Never negative, even for a time loaded from a machine whose clock was ahead.
inline std::chrono::milliseconds IdleSince(Millis time, Millis now) {
  return std::chrono::milliseconds(now - std::clamp<Millis>(time, 0, now));
}

// An entry that was delivered and not yet acknowledged.
struct Pending {
  static constexpr int64_t kMostDeliveries = std::numeric_limits<int64_t>::max();

  // A released entry has been idle for any time.
  bool IdleFor(std::chrono::milliseconds time, Millis now) const {
    return !consumer || IdleSince(delivered, now) >= time;
  }
  int64_t OneMoreDelivery() const { return std::min(deliveries, kMostDeliveries - 1) + 1; }

  // nullopt once XNACK has released it.
  std::optional<std::string_view> consumer = {};
  Millis delivered = 0;
  int64_t deliveries = 0;
};

struct ConsumerState {
  Millis seen = 0;
  Millis active = -1;  // -1 until it has been given something
  uint64_t pending = 0;
};

// A consumer group, opened through its StreamValue, which also saves it.
//
// The pending list is a map by id. Two indexes are derived from it: each consumer's ids, and, once
// the group has been asked for its longest idle entries, all ids by time of delivery.
class StreamGroup {
 public:
  // A pending entry, and what keeps its consumer's name alive.
  struct Held : Pending {
    Blob row = {};
  };
  using PendingVisitor = absl::FunctionRef<bool(StreamId, const Pending&)>;

  // A new group. `number` has never been used in this stream.
  StreamGroup(Edit& edit, store::Id owner, uint64_t number);
  static StreamGroup Load(Edit& edit, store::Id owner, const Blob& row);
  // Writes the changed consumers, and returns the group's own row, or null if that is unchanged.
  Blob Save();
  // Deletes all rows but the group's own.
  void DeleteRows();

  StreamId last_delivered() const { return last_delivered_; }
  std::optional<uint64_t> entries_read() const { return entries_read_; }
  void MoveTo(StreamId last_delivered, std::optional<uint64_t> entries_read);

  uint64_t consumer_count() const { return consumer_count_; }
  std::optional<ConsumerState> FindConsumer(std::string_view name);
  // Creates the consumer if need be, and returns true if so. nullopt leaves `active` as it is.
  bool PutConsumer(std::string_view name, Millis seen, std::optional<Millis> active = {});
  // The consumer exists. Its pending entries go with it.
  void DeleteConsumer(std::string_view name);
  // In order of name, as last saved.
  void ForEachConsumer(absl::FunctionRef<bool(std::string_view, const ConsumerState&)> visit) const;

  uint64_t pending_count() const { return pending_.size(); }
  uint64_t released_count() const { return released_count_; }
  StreamId first_pending() const { return pending_.First(); }
  StreamId last_pending() const { return pending_.Last(); }
  std::optional<Held> FindPending(StreamId id) const;
  // Adds or replaces. The consumer, if any, exists. Released entries keep the order of these calls.
  void PutPending(StreamId id, const Pending& pending);
  // False if it was not pending.
  bool ErasePending(StreamId id);

  // Each visitor may change or erase the entry that it is given.
  void ForEachPending(const StreamRange& range, PendingVisitor visit) const;
  void ForEachPendingOf(std::string_view consumer, const StreamRange& range, PendingVisitor visit);
  // Those delivered no later than `latest`, earliest first, the released counting as time 0. The
  // first call on a group builds the index for this.
  void ForEachIdle(Millis latest, PendingVisitor visit);
  // The ids that XNACK has released, in that order. O(pending entries) unless there are none.
  std::vector<StreamId> Released() const;

  // Returns the number of rows that the group has, besides its own.
  absl::StatusOr<uint64_t> Verify() const;

 private:
  struct Consumer {
    uint64_t number;
    IdMap ids;
    Millis seen = 0;
    Millis active = -1;
    bool changed = false;

    ConsumerState state() const { return {seen, active, ids.size()}; }
  };

  IdMap NewMap(uint64_t number) const;
  std::string Prefix(std::string_view tag) const;
  Consumer DecodeConsumer(const Blob& row) const;
  void ForEachStoredConsumer(
      absl::FunctionRef<bool(std::string_view, const Consumer&)> visit) const;
  // Null if there is none.
  Consumer* OpenConsumer(std::string_view name);
  // The ids of a consumer that exists, about to be changed.
  IdMap& IdsOf(std::string_view name);
  // For an id that an index names.
  Held MustFind(StreamId id) const;
  // Take a stored pending entry out of the indexes, or put it in.
  void Unindex(StreamId id, std::string_view stored);
  void IndexByTime(StreamId id, std::string_view stored);

  Edit* edit_;
  store::Id owner_;
  uint64_t number_;
  IdMap pending_;
  IdMap by_time_;
  bool has_by_time_ = false;
  StreamId last_delivered_;
  std::optional<uint64_t> entries_read_;
  uint64_t consumer_count_ = 0;
  uint64_t released_count_ = 0;
  // Numbers consumers, and orders deliveries within a millisecond.
  uint64_t last_serial_;
  bool changed_ = true;
  std::map<std::string, Consumer, std::less<>> open_consumers_;
};

}  // namespace scoria
