#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace scoria {

class Db;

struct ServerOptions {
  // One or more addresses, with spaces between them.
  std::string bind = "127.0.0.1";
  // Zero picks a free port; or none, if `settings` give a TLS port or a Unix socket.
  uint16_t port = 6379;
  // Event loops. Zero is one for every two cores.
  unsigned threads = 0;
  // Others from docs/settings.md, such as {"requirepass", "..."}. The directory, memory, fsync
  // policy and log are the database's own, and may not be given here.
  std::map<std::string, std::string> settings = {};
  // Called for SHUTDOWN, on one of the server's threads, from which it must not destroy the server.
  // If it is empty, SHUTDOWN is refused.
  std::function<void()> on_shutdown = {};
};

// Serves an open database to Redis clients, on threads of its own. The program may go on using the
// database directly. It prints nothing and handles no signal. Link scoria::server.
class Server {
 public:
  // Fails if a setting is wrong or an address is taken.
  static absl::StatusOr<std::unique_ptr<Server>> Start(Db& db, const ServerOptions& options = {});
  // Closes every connection, after the commands that are running have finished.
  ~Server();

  // Of plain TCP; zero if there is none.
  uint16_t port() const;
  // Everything that it listens on, in words for a log.
  std::vector<std::string> Addresses() const;

  struct State;
  explicit Server(std::unique_ptr<State> state);

 private:
  std::unique_ptr<State> state_;
};

}  // namespace scoria
