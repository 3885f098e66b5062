#pragma once

#include "commands/call.h"
#include "commands/session.h"
#include "server/shared.h"

namespace scoria::server {

// Who is on a connection, as the server's own commands see it.
class Client final : public commands::Host {
 public:
  explicit Client(Shared& shared)
      : shared_(shared),
        id_(shared.next_client_id++),
        session_(*shared.instance, shared.table, this) {}

  // For handlers of the server's own commands, which only a Client's session can reach.
  static Client& Of(const commands::Call& call) {
    return static_cast<Client&>(*call.session.host());
  }

  Shared& shared() const { return shared_; }
  uint64_t id() const { return id_; }
  commands::Session& session() { return session_; }

  // No further command runs, and the connection closes once its replies are sent.
  void Quit() { quitting_ = true; }
  bool quitting() const { return quitting_; }

  absl::Status Admit(const commands::Command& /*command*/, Names /*words*/) override { return {}; }
  void Ran(const commands::Command& /*command*/, Names /*words*/,
           const absl::Status& /*status*/) override {}
  void Refused(const commands::Command* /*command*/, const absl::Status& /*status*/) override {}

 private:
  Shared& shared_;
  const uint64_t id_;
  commands::Session session_;
  bool quitting_ = false;
};

}  // namespace scoria::server
