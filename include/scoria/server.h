#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace scoria {

class Db;

struct ServerOptions {
  std::string bind = "127.0.0.1";
  // Zero picks a free port.
  uint16_t port = 6379;
  // Event loops. Zero is one for every two cores.
  unsigned threads = 0;
};

// Serves an open database to Redis clients, on threads of its own. The program may go on using the
// database directly. Link scoria::server.
class Server {
 public:
  static absl::StatusOr<std::unique_ptr<Server>> Start(Db& db, const ServerOptions& options = {});
  // Closes every connection, after the commands that are running have finished.
  ~Server();

  uint16_t port() const;

  struct State;
  explicit Server(std::unique_ptr<State> state);

 private:
  std::unique_ptr<State> state_;
};

}  // namespace scoria
