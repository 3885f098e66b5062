#include "server/client.h"
#include "server/fields.h"
#include "server/server_commands.h"
#include "server/version.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

absl::Status Auth(Call& call) {
  if (call.args.left() > 2) return errors::Syntax();
  Client& client = Client::Of(call);
  if (call.args.left() == 1 && client.shared().users.Find(kDefaultUser)->nopass()) {
    return errors::Invalid(
        "AUTH <password> called without any password configured for the default user. Are you "
        "sure your configuration is correct?");
  }
  const std::string_view user = call.args.left() == 2 ? call.args.Bytes() : kDefaultUser;
  return call.Ok(client.Authenticate(user, call.args.Bytes()));
}

absl::Status ApplyHelloOptions(commands::Args& args, Client& client) {
  Names credentials;
  std::optional<std::string_view> name;
  while (!args.done()) {
    if (args.left() >= 3 && args.Flag("AUTH")) {
      credentials = args.Take(2);
    } else if (args.left() >= 2 && args.Flag("SETNAME")) {
      name = args.Bytes();
      SCORIA_RETURN_IF_ERROR(CheckLabel("Client names", *name));
    } else {
      return errors::Invalid(Cat("Syntax error in HELLO option '", args.Bytes(), "'"));
    }
  }
  if (!credentials.empty()) {
    SCORIA_RETURN_IF_ERROR(client.Authenticate(credentials[0], credentials[1]));
  }
  if (!client.authenticated()) {
    return absl::UnauthenticatedError(
        "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO "
        "<proto> AUTH <user> <pass> option can be used to authenticate the client and select the "
        "RESP protocol version at the same time");
  }
  if (name) client.SetLabel(&Client::Labels::name, *name);
  return absl::OkStatus();
}

absl::Status Hello(Call& call) {
  const int64_t protocol =
      call.args.done() ? call.reply.protocol()
                       : call.args.Int64("Protocol version is not an integer or out of range");
  SCORIA_RETURN_IF_ERROR(call.args.status());
  if (protocol != 2 && protocol != 3) {
    return errors::Invalid("NOPROTO unsupported protocol version");
  }
  SCORIA_RETURN_IF_ERROR(ApplyHelloOptions(call.args, Client::Of(call)));
  call.reply.set_protocol(static_cast<int>(protocol));
  Fields fields(call.reply);
  fields["server"].Bulk("redis");
  fields["version"].Bulk(kRedisVersion);
  fields["proto"].Integer(protocol);
  fields["id"].Count(Client::Of(call).id());
  fields["mode"].Bulk("standalone");
  fields["role"].Bulk("master");
  fields["modules"].Array(0);
  fields.Close();
  return absl::OkStatus();
}

absl::Status Reset(Call& call) {
  Client::Of(call).Reset();
  call.session.Reset();
  call.context.db = 0;
  call.reply.set_protocol(2);
  call.reply.Status("RESET");
  return absl::OkStatus();
}

absl::Status Quit(Call& call) {
  Client::Of(call).Quit();
  return call.Ok();
}

constexpr uint32_t kGreets = kNoAuth | kNoScript | kFast;

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"auth", -2, kGreets, {}, Auth, "[username] password", "Logs in as a user, or as the default one."},
    {"hello", -1, kGreets, {}, Hello, "[protocol [AUTH username password] [SETNAME name]]",
     "Chooses RESP2 or RESP3, and describes the server."},
    {"reset", 1, kGreets | kNotQueued, {}, Reset, "", "Makes the connection like a new one."},
    {"quit", -1, kGreets | kNotQueued, {}, Quit, "", "Closes the connection."},
};
// clang-format on

}  // namespace

commands::CommandGroup HandshakeCommands() { return {"connection", kCommands}; }

}  // namespace scoria::server
