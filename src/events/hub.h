#pragma once

#include "events/watches.h"

namespace scoria::events {

// Passes each committed change to those who wait for it.
class Hub final : public store::Observer {
 public:
  Watches& watches() { return watches_; }

  void Published(absl::Span<const store::Change> changes, store::Ticket ticket) override;
  void Unlocked(absl::Span<const store::Change> changes) override;

 private:
  Watches watches_{*this};
};

}  // namespace scoria::events
