#include "server/client.h"
#include "server/server_commands.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

absl::Status Role(Call& call) {
  call.reply.Array(3);
  call.reply.Bulk("master");
  call.reply.Integer(0);
  call.reply.Array(0);
  return absl::OkStatus();
}

absl::Status Monitor(Call& call) {
  if (call.context.edit != nullptr) {
    return errors::Invalid("MONITOR isn't allowed for DENY BLOCKING client");
  }
  Client::Of(call).StartMonitoring();
  return call.Ok();
}

absl::Status Shutdown(Call& call) {
  commands::Args& args = call.args;
  if (args.left() == 1 && args.Flag("ABORT")) return errors::Invalid("No shutdown in progress.");
  bool save = false;
  bool no_save = false;
  while (!args.done()) {
    if (args.Flag("SAVE")) {
      save = true;
    } else if (args.Flag("NOSAVE")) {
      no_save = true;
    } else if (!args.Flag("NOW") && !args.Flag("FORCE")) {
      return errors::Syntax();
    }
  }
  if (save && no_save) return errors::Syntax();
  const Owner& owner = Shared::Of(call).owner;
  if (!owner.stop)
    return errors::Invalid("this server is part of a program that does not let clients stop it");
  // Success has no reply: the connection closes.
  Client::Of(call).Quit();
  owner.stop();
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"role", 1, kAdmin | kNoScript | kFast, {}, Role, "", "Says that the server is a master with no replicas."},
    {"monitor", 1, kAdmin | kNoScript, {}, Monitor, "", "Streams the commands that the server runs.",
     "Slows every client",
     "Commands of different clients may be shown out of order. An argument is cut at 1 MB."},
    {"shutdown", -1, kAdmin | kNoScript | kNoMulti, {}, Shutdown, "[NOSAVE | SAVE] [NOW] [FORCE] [ABORT]",
     "Syncs the log and stops the server.", "O(backlog)", "The options change nothing: NOSAVE loses no write."},
};
// clang-format on

}  // namespace

commands::CommandGroup ProcessCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
