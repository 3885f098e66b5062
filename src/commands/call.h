#pragma once

#include "commands/args.h"
#include "commands/spec.h"
#include "resp/reply.h"
#include "types/context.h"
#include "types/errors.h"
#include "util/status.h"

namespace scoria::commands {

class Session;
using resp::Reply;

// What a blocking command waits for; see Call::Block().
struct Wait {
  // Some of the command's own keys. It runs again when one changes and holds a value of `type`.
  Names keys;
  KeyType type;
  // Zero waits for ever.
  std::chrono::milliseconds timeout;
  // It also runs again when a key is deleted or gets another type, as XREADGROUP does.
  bool notices_loss = false;
  // The whole command to run from now on, if that is not the original: XREAD resolves `$` here.
  std::vector<std::string> words = {};
};

// What a handler works with. It parses, calls a typed method, and replies.
//
// If it returns an error, its writes and whatever it has replied are taken back, and the error is
// the reply. A handler may be abandoned at any point and run again on another thread, so it changes
// nothing but data before its last typed call has returned.
struct Call {
  Session& session;
  Context& context;
  const CommandSpec& spec;
  // The whole command, and what follows its name or subcommand.
  Names words;
  Args args;
  Reply& reply;
  std::optional<Wait> wait = {};

  // Ends the handler of a kBlocking command that found nothing, and has written no reply. The
  // handler is run again, on writers' threads and without the use of `session`, until it replies or
  // fails instead. Only its first run keeps its writes if it blocks. When time is up, and at once
  // inside MULTI or a script, the reply is a null array.
  absl::Status Block(Wait until) {
    wait = std::move(until);
    reply.NullArray();
    return absl::OkStatus();
  }

  // The typed methods of a family, such as Strings.
  template <class Family>
  Family As() const {
    return Family(context);
  }

  // Each replies with a typed method's result, or returns its error.
  absl::Status Ok(absl::Status status = {}) const {
    if (status.ok()) reply.Ok();
    return status;
  }
  template <class Number>
  absl::Status Integer(const absl::StatusOr<Number>& result) const {
    if (result.ok()) reply.Integer(static_cast<int64_t>(*result));
    return result.status();
  }
  absl::Status Bulk(const absl::StatusOr<std::string>& result) const {
    if (result.ok()) reply.Bulk(*result);
    return result.status();
  }
  absl::Status Bulk(const absl::StatusOr<std::optional<std::string>>& result) const {
    if (result.ok()) reply.BulkOrNull(*result);
    return result.status();
  }
  // Replies with an array of all that `each` gives to the visitor that it is handed.
  absl::Status BulkArray(absl::FunctionRef<absl::Status(Visitor)> each) const {
    const Reply::Mark start = reply.mark();
    uint64_t items = 0;
    SCORIA_RETURN_IF_ERROR(each([&](std::string_view item) {
      reply.Bulk(item);
      ++items;
      return true;
    }));
    reply.CloseArray(start, items);
    return absl::OkStatus();
  }
};

}  // namespace scoria::commands
