#pragma once

#include "events/broker.h"
#include "events/feeds.h"
#include "events/notifier.h"
#include "events/tracking.h"
#include "events/waiters.h"
#include "events/watches.h"

namespace scoria::events {

// Passes each committed change to those who wait for it.
class Hub final : public store::Observer {
 public:
  Watches& watches() { return watches_; }
  Waiters& waiters() { return waiters_; }
  Broker& broker() { return broker_; }
  Notifier& notifier() { return notifier_; }
  Tracking& tracking() { return tracking_; }
  Feeds& feeds() { return feeds_; }

  void Published(absl::Span<const store::Change> changes, store::Ticket ticket) override;
  void Unlocked(absl::Span<const store::Change> changes) override;

 private:
  Watches watches_{*this};
  Waiters waiters_{*this};
  Broker broker_;
  Notifier notifier_{*this, broker_};
  Tracking tracking_{*this};
  Feeds feeds_{*this};
};

}  // namespace scoria::events
