#include "server/client.h"
#include "server/server_commands.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

absl::Status Hello(Call& call) {
  resp::Reply& reply = call.reply;
  const int64_t protocol =
      call.args.done() ? reply.protocol()
                       : call.args.Int64("Protocol version is not an integer or out of range");
  SCORIA_RETURN_IF_ERROR(call.args.status());
  if (protocol != 2 && protocol != 3)
    return errors::Invalid("NOPROTO unsupported protocol version");
  if (!call.args.done()) {
    return errors::Invalid(Cat("Syntax error in HELLO option '", call.args.Bytes(), "'"));
  }
  reply.set_protocol(static_cast<int>(protocol));
  reply.Map(7);
  for (const std::string_view word : {"server", "redis", "version", "8.8.0", "proto"})
    reply.Bulk(word);
  reply.Integer(protocol);
  reply.Bulk("id");
  reply.Count(Client::Of(call).id());
  for (const std::string_view word : {"mode", "standalone", "role", "master", "modules"}) {
    reply.Bulk(word);
  }
  reply.Array(0);
  return absl::OkStatus();
}

absl::Status Quit(Call& call) {
  Client::Of(call).Quit();
  return call.Ok();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"hello", -1, kNoAuth | kNoScript | kFast, {}, Hello, "[protocol]",
     "Chooses RESP2 or RESP3, and describes the server."},
    {"quit", -1, kNoAuth | kNoScript | kNotQueued | kFast, {}, Quit, "", "Closes the connection."},
};
// clang-format on

}  // namespace

commands::CommandGroup HandshakeCommands() { return {"connection", kCommands}; }

}  // namespace scoria::server
