#pragma once

#include "absl/status/statusor.h"
#include "events/broker.h"
#include "store/change.h"

namespace scoria::events {

// Publishes changes on the __keyspace@N__ and __keyevent@N__ channels. Thread-safe.
class Notifier {
 public:
  // A value of the setting notify-keyspace-events. Zero is none.
  using Flags = uint32_t;

  // Refuses the classes that are never reported here: S, T, I and V.
  static absl::StatusOr<Flags> Parse(std::string_view letters);
  static std::string Format(Flags flags);

  Notifier(store::Observer& observer, Broker& broker) : observer_(observer), broker_(broker) {}
  void Set(Flags flags);
  void Announce(absl::Span<const store::Change> changes, store::Ticket ticket);
  // A read of an absent key changes nothing, so it is announced apart.
  bool wants_misses() const;
  void AnnounceMiss(int db, std::string_view key, store::Ticket ticket);

 private:
  void Publish(Flags flags, int db, std::string_view key, std::string_view event,
               store::Ticket ticket);

  store::Observer& observer_;
  Broker& broker_;
  std::atomic<Flags> flags_ = 0;
};

}  // namespace scoria::events
