#include "commands/call.h"
#include "commands/options.h"
#include "commands/session.h"

namespace scoria::commands {
namespace {

absl::Status Ping(Call& call) {
  if (call.args.left() > 1) return errors::WrongArity();
  if (call.session.InSubscribedMode(call.reply)) {
    call.reply.BulkArray(Names{"pong", call.args.Peek()});
    return absl::OkStatus();
  }
  call.args.done() ? call.reply.Raw("+PONG\r\n") : call.reply.Bulk(call.args.Bytes());
  return absl::OkStatus();
}

absl::Status Echo(Call& call) {
  call.reply.Bulk(call.args.Bytes());
  return absl::OkStatus();
}

absl::Status Select(Call& call) {
  const int db = TakeDatabase(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  call.context.db = db;
  return call.Ok();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"ping", -1, kFast, {}, Ping, "[message]", "Replies PONG, or the message."},
    {"echo", 2, kFast, {}, Echo, "message", "Replies with the message."},
    {"select", 2, kFast, {}, Select, "index", "Changes to one of the 16 numbered databases."},
};
// clang-format on

}  // namespace

CommandGroup ConnectionCommands() { return {"connection", kCommands}; }

}  // namespace scoria::commands
