#include "events/hub.h"

namespace scoria::events {

void Hub::Published(absl::Span<const store::Change> changes, store::Ticket ticket) {
  watches_.Trip(changes);
  waiters_.Alert(changes);
  tracking_.Invalidate(changes, ticket);
  notifier_.Announce(changes, ticket);
  feeds_.Offer(changes, ticket);
}

void Hub::Unlocked(absl::Span<const store::Change> changes) { waiters_.Serve(changes); }

}  // namespace scoria::events
