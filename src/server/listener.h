#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/event_loop.h"
#include "server/transport.h"

namespace scoria::server {

// Accepts clients on the ports and the Unix socket of the settings, and deals them out to the event
// loops.
class Listener {
 public:
  // Called on the chosen loop.
  using OnClient = std::function<void(EventLoop&, std::unique_ptr<Transport>)>;

  // Binds every address, or none.
  static absl::StatusOr<std::unique_ptr<Listener>> Open(Shared& shared,
                                                        std::vector<EventLoop*> loops,
                                                        OnClient on_client);
  virtual ~Listener() = default;

  // Accepts on the first of the loops, which must then have stopped before this is destroyed.
  virtual void Start() = 0;
  // Of plain TCP; zero if there is none.
  virtual uint16_t port() const = 0;
  // Such as "127.0.0.1 port 6379".
  virtual std::vector<std::string> Addresses() const = 0;
};

}  // namespace scoria::server
