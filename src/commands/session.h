#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "commands/table.h"
#include "events/watches.h"
#include "resp/reply.h"
#include "types/context.h"

namespace scoria::commands {

using Command = CommandTable::Command;

// What a server adds to a session: access control and statistics.
class Host {
 public:
  virtual ~Host() = default;
  // Asked before a command is queued, and before it runs, inside EXEC and scripts too.
  virtual absl::Status Admit(const Command& command, Names words) = 0;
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

  // Runs or queues a command, and writes exactly one reply. Returns false, having done nothing, if
  // `may_wait` is false and the command has to be run again on a thread that may block.
  bool Execute(Names words, resp::Reply& reply, bool may_wait = true);
  // From now on Execute() does not wait for the log. It raises `*ticket` instead, and the reply may
  // not be shown before Store::Await() has succeeded for that.
  void DeferLogging(uint64_t* ticket) { context_.unlogged = ticket; }

  // Runs a command whose arity is right: in `context`'s edit if it has one, as inside EXEC or a
  // script. On failure it has written nothing, to the data or to `reply`.
  absl::Status Run(const Command& command, Names words, Context& context, resp::Reply& reply);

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
  absl::Status RunAdmitted(const Command& command, Names words, Context& context,
                           resp::Reply& reply);

  const CommandTable& table_;
  Host* const host_;
  Context context_;
  std::optional<Queue> queue_;
  events::Watch watch_;
};

}  // namespace scoria::commands
