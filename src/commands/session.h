#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "commands/table.h"
#include "events/broker.h"
#include "events/tracking.h"
#include "events/waiters.h"
#include "events/watches.h"
#include "resp/reply.h"
#include "types/context.h"

namespace scoria::store {
struct Scope;
}

namespace scoria::commands {

class BlockedCall;
using Command = CommandTable::Command;

// What a server adds to a session: access control and statistics.
class Host {
 public:
  virtual ~Host() = default;
  // Asked before a command is queued, and before it runs, inside EXEC and scripts too.
  virtual absl::Status Admit(const Command& command, Names words) = 0;
  // Whether access control would let it run. Unlike Admit(), this records nothing.
  virtual bool Permits(const Command& command, Names words) = 0;
  // Told of each command that has run. Those inside an EXEC or a script that is then abandoned and
  // run again are told of twice. `command` is null for an unknown one.
  virtual void Ran(const Command& command, Names words, const absl::Status& status) = 0;
  virtual void Refused(const Command* command, const absl::Status& status) = 0;
};

// One client's state, and the path that each of its commands takes. For one thread at a time.
class Session {
 public:
  // The commands between MULTI and EXEC.
  struct Queue {
    struct Item {
      const Command* command;
      std::vector<std::string> words;
    };
    std::vector<Item> items;
    size_t bytes = 0;
    bool failed = false;
  };

  // `host` may be null.
  Session(Instance& instance, const CommandTable& table, Host* host = nullptr);
  ~Session();

  // Runs or queues a command, and writes exactly one reply. Returns false, having done nothing, if
  // `may_wait` is false and the command has to be run again on a thread that may block.
  // If the session is blocked() afterwards, the reply comes from Resume() instead.
  bool Execute(Names words, resp::Reply& reply, bool may_wait = true);
  // From now on Execute() does not wait for the log. It raises `*ticket` instead, and the reply may
  // not be shown before Store::Await() has succeeded for that.
  void DeferLogging(uint64_t* ticket) { context_.unlogged = ticket; }
  // If not, a blocking command makes its thread sleep, on behalf of `owner`: see
  // Waiters::Dismiss().
  bool deferred() const { return context_.unlogged != nullptr; }
  void set_owner(const void* owner) { owner_ = owner; }
  // For a session that is the only writer: blocking commands answer at once, as inside MULTI.
  void NeverBlock() { may_block_ = false; }

  // While it is blocked a session takes no command. Whoever drives it cancels the mailbox's waiter
  // at give_up(), and calls Resume() when the mailbox wakes it.
  bool blocked() const { return blocked_ != nullptr; }
  events::GiveUpTime give_up() const;
  // If the wait has ended, writes the blocked command's reply and returns true.
  bool Resume(resp::Reply& reply);

  // How other threads send this client messages, unblock it or close its connection.
  const std::shared_ptr<events::Mailbox>& mailbox() const { return mailbox_; }
  // Empties the mailbox into `reply`, and returns the ticket that those bytes must wait for.
  uint64_t WriteMail(resp::Reply& reply, bool subscribed);
  events::Subscriber& subscriber() { return subscriber_; }
  const events::Subscriber& subscriber() const { return subscriber_; }
  // A RESP2 client with subscriptions may send only a few commands.
  bool InSubscribedMode(const resp::Reply& reply) const {
    return subscriber_.active() && !reply.resp3();
  }
  events::Tracker& tracker() { return tracker_; }
  const events::Tracker& tracker() const { return tracker_; }
  // CLIENT REPLY.
  enum class Replies { kOn, kOff, kSkipThisAndNext, kSkipThis };
  Replies replies() const { return replies_; }
  void set_replies(Replies replies) { replies_ = replies; }
  // For RESET and disconnection: ends the transaction, the wait and all that it listens to.
  void Reset();

  // Runs a command whose arity is right: in `context`'s edit if it has one, as inside EXEC or a
  // script. On failure it has written nothing, to the data or to `reply`.
  absl::Status Run(const Command& command, Names words, Context& context, resp::Reply& reply);

  // Whether the running command was called by a script.
  bool scripting() const { return scripting_; }
  void set_scripting(bool scripting) { scripting_ = scripting; }

  const CommandTable& table() const { return table_; }
  Host* host() const { return host_; }
  Context& context() { return context_; }
  std::optional<Queue>& queue() { return queue_; }
  events::Watch& watch() { return watch_; }
  // Leaves MULTI and forgets the watched keys.
  void EndTransaction();

 private:
  absl::Status Enqueue(const Command& command, Names words);
  absl::Status Refuse(const Command* command, absl::Status cause);
  // Applies CLIENT REPLY to the reply that begins at `start`.
  void Silence(resp::Reply& reply, resp::Reply::Mark start, bool is_push);
  absl::Status RunHandler(Call& call);
  absl::Status RunInEdit(Call& call);
  absl::Status RunBlocking(Call& call, const store::Scope& scope);
  absl::Status RunAdmitted(const Command& command, Names words, Context& context,
                           resp::Reply& reply);

  const CommandTable& table_;
  Host* const host_;
  Context context_;
  std::optional<Queue> queue_;
  events::Watch watch_;
  const std::shared_ptr<events::Mailbox> mailbox_ = std::make_shared<events::Mailbox>();
  events::Subscriber subscriber_;
  events::Tracker tracker_;
  Replies replies_ = Replies::kOn;
  bool scripting_ = false;
  bool may_block_ = true;
  const void* owner_ = this;
  std::unique_ptr<BlockedCall> blocked_;
};

}  // namespace scoria::commands
