#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "commands/call.h"
#include "commands/session.h"
#include "resp/request_parser.h"
#include "server/shared.h"
#include "server/stats/recorder.h"
#include "server/transport.h"
#include "util/small_lock.h"

namespace scoria::server {

// Who is on a connection, as the server's own commands see it: its user, its names and what it has
// been doing. Used by the thread that runs its commands, except where noted.
class Client final : public commands::Host {
 public:
  // Brackets each run of commands.
  class Turn {
   public:
    Turn(Client& client, resp::RequestParser& parser, const resp::Reply& reply);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    Client& client_;
  };

  struct Labels {
    std::string user;
    std::string name;
    std::string library;
    std::string library_version;
  };

  // How things stood when its last run of commands ended.
  struct Activity {
    int64_t at = 0;  // in steady nanoseconds
    const Command* last_command = nullptr;
    uint64_t commands = 0;
    int db = 0;
    int protocol = 2;
    int64_t queued = -1;  // outside MULTI
    size_t queued_bytes = 0;
    size_t watched = 0;
    size_t input_bytes = 0;
    uint64_t output_bytes = 0;
    size_t channels = 0;
    size_t patterns = 0;
    size_t shard_channels = 0;
    int64_t redirect = -1;  // 0 if it tracks keys for itself
    bool blocked = false;
    // A command is running or paused.
    bool busy = false;

    bool subscribed() const { return channels + patterns + shard_channels != 0; }
  };

  Client(Shared& shared, const Transport& transport);
  ~Client() override;
  // Enters and leaves the server's list of clients, on the event loop.
  void Join();
  void Leave();

  // For handlers of the server's own commands, which only a Client's session can reach.
  static Client& Of(const commands::Call& call) {
    return static_cast<Client&>(*call.session.host());
  }

  commands::Session& session() { return session_; }
  const Settings& settings() const { return *settings_; }
  // No further command runs, and the connection closes once its replies are sent.
  void Quit() { quitting_ = true; }
  bool quitting() const { return quitting_; }
  // Runs the rest of a turn that could not go on: on a worker, and after any pause that stopped it.
  void Offload(std::function<void()> task);

  bool authenticated() const { return authenticated_ || user_->open(); }
  // A failure is logged, and changes nothing.
  absl::Status Authenticate(std::string_view user, std::string_view password);
  // Goes back to the default user, and out of MONITOR.
  void Reset();
  void StartMonitoring();
  void SetLabel(std::string Labels::* label, std::string_view text);
  // Brings activity() up to date in mid-turn.
  void Publish(bool busy = true);

  absl::Status Admit(const Command& command, Names words) override;
  bool Permits(const Command& command, Names words) override {
    return !user_->Check(command, words);
  }
  void Ran(const Command& command, Names words, const absl::Status& status) override;
  void Refused(const Command* command, const absl::Status& status) override {
    recorder_.Refused(command, status);
  }

  // The rest is for any thread.
  Shared& shared() const { return shared_; }
  uint64_t id() const { return id_; }
  const Peer& peer() const { return transport_.peer(); }
  const Transport::Progress& progress() const { return transport_.progress(); }
  int64_t connected_at() const { return connected_at_; }
  Labels labels() const;
  Activity activity() const;
  bool monitoring() const { return monitoring_; }
  // Its line of CLIENT LIST, without the line break.
  std::string Describe() const;
  events::Mailbox& mailbox() const { return *session_.mailbox(); }
  void Kill() { mailbox().HangUp(); }
  // The same, except that `killer` itself gets its reply first.
  void KillFor(Client& killer) { this == &killer ? Quit() : Kill(); }
  bool killed() const { return mailbox().hung_up(); }

  // Only shown: no client is evicted and no access time is kept.
  std::atomic<bool> no_evict = false;
  std::atomic<bool> no_touch = false;

 private:
  void Unlist();
  // Takes up changed settings and users.
  void Refresh();
  void Become(std::shared_ptr<const User> user, bool authenticated);
  void LimitRequests();
  void MarkBusy();
  bool IsPaused(const Command& command);
  absl::Status Deny(const Denial& denial);
  void LogDenial(Denial::Reason reason, std::string_view object, std::string_view user);

  Shared& shared_;
  const Transport& transport_;
  const uint64_t id_;
  const int64_t connected_at_;
  commands::Session session_;
  Recorder recorder_{*this};

  uint64_t epoch_ = 0;
  std::shared_ptr<const Settings> settings_;
  std::shared_ptr<const User> user_;
  bool authenticated_ = false;
  bool quitting_ = false;
  bool paused_ = false;
  const Command* last_command_ = nullptr;
  uint64_t commands_ = 0;
  // Set during a turn.
  resp::RequestParser* parser_ = nullptr;
  const resp::Reply* reply_ = nullptr;

  std::atomic<bool> monitoring_ = false;
  mutable SmallLock lock_;  // of the two below
  Labels labels_;
  Activity activity_;
};

// Whether `text` may stand in a line of CLIENT LIST. The error starts with `what`.
absl::Status CheckLabel(std::string_view what, std::string_view text);

}  // namespace scoria::server
