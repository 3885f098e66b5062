#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "commands/help.h"
#include "server/client.h"
#include "server/clock.h"
#include "server/server_commands.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Args;
using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;
using Filter = std::function<bool(const Client&)>;

absl::Status Id(Call& call) {
  call.reply.Count(Client::Of(call).id());
  return absl::OkStatus();
}

absl::Status Info(Call& call) {
  Client::Of(call).Publish();
  call.reply.Verbatim(Client::Of(call).Describe() + "\n");
  return absl::OkStatus();
}

Filter TakeType(Args& args) {
  const std::string_view word = args.Bytes();
  const std::string type = Lowercase(word);
  if (type != "normal" && type != "pubsub" && type != "master" && type != "replica" &&
      type != "slave") {
    args.Fail(errors::Invalid(Cat("Unknown client type '", word, "'")));
  }
  return [type](const Client& client) {
    return type == (client.activity().subscribed() ? "pubsub" : "normal");
  };
}

absl::Status List(Call& call) {
  Args& args = call.args;
  Filter wanted = [](const Client&) { return true; };
  if (args.left() == 2 && args.Flag("TYPE")) {
    wanted = TakeType(args);
  } else if (args.left() >= 2 && args.Flag("ID")) {
    absl::flat_hash_set<uint64_t> ids;
    while (!args.done()) ids.insert(args.Int64("Invalid client ID"));
    wanted = [ids](const Client& client) { return ids.contains(client.id()); };
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  Client::Of(call).Publish();
  std::string text;
  Shared::Of(call).clients.ForEach([&](Client& client) {
    if (!client.killed() && wanted(client)) text += client.Describe() + "\n";
  });
  call.reply.Verbatim(text);
  return absl::OkStatus();
}

Filter TakeAddress(Args& args, std::string Peer::* end) {
  return
      [end, address = args.Bytes()](const Client& client) { return client.peer().*end == address; };
}

Filter TakeKillFilter(Args& args, const Users& users) {
  if (args.Flag("ID")) {
    const uint64_t id = args.Int64In(1, INT64_MAX, "client-id should be greater than 0");
    return [id](const Client& client) { return client.id() == id; };
  }
  if (args.Flag("MAXAGE")) {
    const int64_t age = args.Int64("maxage is not an integer or out of range");
    if (age <= 0) args.Fail(errors::Invalid("maxage should be greater than 0"));
    return [age, now = SteadyNanos()](const Client& client) {
      return (now - client.connected_at()) / kNanosPerSecond >= age;
    };
  }
  if (args.Flag("USER")) {
    const std::string_view name = args.Bytes();
    if (!users.Find(name)) args.Fail(errors::Invalid(Cat("No such user '", name, "'")));
    return [name](const Client& client) { return client.labels().user == name; };
  }
  if (args.Flag("TYPE")) return TakeType(args);
  if (args.Flag("LADDR")) return TakeAddress(args, &Peer::local_address);
  if (!args.Flag("ADDR")) args.FailSyntax();
  return TakeAddress(args, &Peer::address);
}

bool TakeSwitch(Args& args, std::string_view yes, std::string_view no) {
  if (args.Flag(yes)) return true;
  if (!args.Flag(no)) args.FailSyntax();
  return false;
}

absl::Status Kill(Call& call) {
  Args& args = call.args;
  Client& self = Client::Of(call);
  const bool by_address_alone = args.left() == 1;
  bool skip_self = !by_address_alone;
  std::vector<Filter> filters;
  if (by_address_alone) filters.push_back(TakeAddress(args, &Peer::address));
  while (args.left() >= 2) {
    if (args.Flag("SKIPME")) {
      skip_self = TakeSwitch(args, "YES", "NO");
    } else {
      filters.push_back(TakeKillFilter(args, self.shared().users));
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  int64_t killed = 0;
  self.shared().clients.ForEach([&](Client& client) {
    if (client.killed() || (skip_self && &client == &self)) return;
    if (!std::ranges::all_of(filters, [&](const Filter& wanted) { return wanted(client); })) return;
    client.KillFor(self);
    ++killed;
  });
  if (by_address_alone) return killed != 0 ? call.Ok() : errors::Invalid("No such client");
  call.reply.Integer(killed);
  return absl::OkStatus();
}

absl::Status SetName(Call& call) {
  const std::string_view name = call.args.Bytes();
  SCORIA_RETURN_IF_ERROR(CheckLabel("Client names", name));
  Client::Of(call).SetLabel(&Client::Labels::name, name);
  return call.Ok();
}

absl::Status GetName(Call& call) {
  const std::string name = Client::Of(call).labels().name;
  name.empty() ? call.reply.Null() : call.reply.Bulk(name);
  return absl::OkStatus();
}

absl::Status SetInfo(Call& call) {
  const std::string_view option = call.args.Bytes();
  const std::string_view text = call.args.Bytes();
  const bool name = EqualsIgnoreCase(option, "LIB-NAME");
  if (!name && !EqualsIgnoreCase(option, "LIB-VER")) {
    return errors::Invalid(Cat("Unrecognized option '", option, "'"));
  }
  SCORIA_RETURN_IF_ERROR(CheckLabel(option, text));
  Client::Of(call).SetLabel(name ? &Client::Labels::library : &Client::Labels::library_version,
                            text);
  return call.Ok();
}

absl::Status BeginPause(Call& call) {
  if (call.args.left() > 2) return commands::BadSubcommand(call);
  const std::string_view mode = call.args.left() == 2 ? call.words[3] : "ALL";
  const bool writes = EqualsIgnoreCase(mode, "WRITE");
  if (!writes && !EqualsIgnoreCase(mode, "ALL")) {
    return errors::Invalid("CLIENT PAUSE mode must be WRITE or ALL");
  }
  const int64_t millis = call.args.Int64("timeout is not an integer or out of range");
  SCORIA_RETURN_IF_ERROR(call.args.status());
  if (millis < 0) return errors::Invalid("timeout is negative");
  Shared::Of(call).pause.Begin(writes ? Pause::Mode::kWrites : Pause::Mode::kAll, millis);
  return call.Ok();
}

absl::Status EndPause(Call& call) {
  Shared::Of(call).pause.End();
  return call.Ok();
}

template <std::atomic<bool> Client::* kMark>
absl::Status SetMark(Call& call) {
  const bool on = TakeSwitch(call.args, "ON", "OFF");
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  Client::Of(call).*kMark = on;
  return call.Ok();
}

constexpr uint32_t kOnOthers = kAdmin | kNoScript;
constexpr std::string_view kFewerFields =
    "The fields about Redis's own buffers and threads are left out.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"client", -2, 0, {}, nullptr, "subcommand", "Inspects and controls connections."},
    {"client|id", 2, kNoScript, {}, Id, "", "Returns the connection's number."},
    {"client|info", 2, kNoScript, {}, Info, "", "Describes the connection.", "O(1)", kFewerFields},
    {"client|list", -2, kOnOthers | kWaits, {}, List, "[TYPE type | ID id [id ...]]",
     "Describes the connections.", "O(clients)", kFewerFields},
    {"client|kill", -3, kOnOthers, {}, Kill,
     "[ID id] [TYPE type] [USER username] [ADDR address] [LADDR address] [MAXAGE seconds] [SKIPME yes-or-no]",
     "Closes the connections that match every filter, or the one with an address that is given alone.",
     "O(clients)"},
    {"client|setname", 3, kNoScript, {}, SetName, "name", "Names the connection.", "O(1)",
     "A name has at most 1,024 bytes."},
    {"client|getname", 2, kNoScript, {}, GetName, "", "Returns the connection's name."},
    {"client|setinfo", 4, kNoScript, {}, SetInfo, "<LIB-NAME name | LIB-VER version>",
     "Records the client library."},
    {"client|pause", -3, kOnOthers, {}, BeginPause, "milliseconds [WRITE | ALL]",
     "Holds up all commands, or those that may write.", "O(1)",
     "Keys go on expiring, and commands that have begun on other threads finish."},
    {"client|unpause", 2, kOnOthers, {}, EndPause, "", "Ends a pause.", "O(paused clients)",
     "It also ends a pause of ALL."},
    {"client|no-evict", 3, kOnOthers, {}, SetMark<&Client::no_evict>, "<ON | OFF>",
     "Sets a flag of CLIENT LIST.", "O(1)", "No client is ever evicted."},
    {"client|no-touch", 3, kNoScript, {}, SetMark<&Client::no_touch>, "<ON | OFF>",
     "Sets a flag of CLIENT LIST.", "O(1)", "Keys have no access times."},
    commands::HelpRow("client|help"),
};
// clang-format on

}  // namespace

absl::Status CheckLabel(std::string_view what, std::string_view text) {
  constexpr size_t kMaxBytes = 1024;
  if (text.size() > kMaxBytes) {
    return errors::Invalid(Cat(what, " cannot be longer than ", kMaxBytes, " bytes."));
  }
  if (std::ranges::all_of(text, [](char c) { return c >= '!' && c <= '~'; }))
    return absl::OkStatus();
  return errors::Invalid(Cat(what, " cannot contain spaces, newlines or special characters."));
}

commands::CommandGroup ClientCommands() { return {"connection", kCommands}; }

}  // namespace scoria::server
