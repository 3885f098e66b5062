#pragma once

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "server/event_loop.h"
#include "server/transport.h"

namespace scoria::server {

// Accepts clients on one address, and deals them out to the event loops.
class Listener {
 public:
  // Called on the chosen loop.
  using OnClient = std::function<void(EventLoop&, std::unique_ptr<Transport>)>;

  // Runs on the first of `loops`, which must have stopped before this is destroyed.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(const std::string& address, uint16_t port,
                                                        std::vector<EventLoop*> loops,
                                                        OnClient on_client);
  virtual ~Listener() = default;
  virtual uint16_t port() const = 0;
};

}  // namespace scoria::server
