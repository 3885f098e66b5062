#include <openssl/rand.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_join.h"
#include "commands/help.h"
#include "server/access/categories.h"
#include "server/client.h"
#include "server/config/config_file.h"
#include "server/fields.h"
#include "server/server_commands.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

constexpr int64_t kMaxPasswordBits = 4096;
constexpr int64_t kUsualPasswordBits = 256;
constexpr int64_t kUsualLogEntries = 10;

// Makes a change to the users, then closes the clients whose user is gone, and the subscribers
// whose user has lost a channel.
absl::Status ChangeUsers(Call& call, absl::FunctionRef<absl::Status(Shared&)> change) {
  Shared& shared = Shared::Of(call);
  const std::lock_guard lock(shared.administration);
  const Users::Map before = shared.users.All();
  SCORIA_RETURN_IF_ERROR(change(shared));
  shared.clients.ForEach([&](Client& client) {
    const std::string name = client.labels().user;
    const std::shared_ptr<const User> user = shared.users.Find(name);
    const auto earlier = before.find(name);
    if (!user || (client.activity().subscribed() && earlier != before.end() &&
                  !user->HasChannelsOf(*earlier->second))) {
      client.KillFor(Client::Of(call));
    }
  });
  return absl::OkStatus();
}

absl::Status SetUser(Call& call) {
  const std::string_view name = call.args.Bytes();
  const Names words = call.args.Rest();
  const std::vector<std::string> rules(words.begin(), words.end());
  return call.Ok(ChangeUsers(
      call, [&](Shared& shared) { return shared.users.Set(*shared.settings(), name, rules); }));
}

absl::Status DelUser(Call& call) {
  const Names names = call.args.Rest();
  if (std::ranges::count(names, kDefaultUser) != 0) {
    return errors::Invalid("The 'default' user cannot be removed");
  }
  return ChangeUsers(call, [&](Shared& shared) {
    int64_t removed = 0;
    for (const std::string_view name : names) removed += shared.users.Remove(name) ? 1 : 0;
    call.reply.Integer(removed);
    return absl::OkStatus();
  });
}

void AddSelector(Fields& fields, const Selector& selector) {
  fields["commands"].Bulk(absl::StrJoin(selector.CommandRules(), " "));
  fields["keys"].Bulk(absl::StrJoin(selector.KeyRules(), " "));
  fields["channels"].Bulk(absl::StrJoin(selector.ChannelRules(), " "));
}

absl::Status GetUser(Call& call) {
  const std::shared_ptr<const User> user = Shared::Of(call).users.Find(call.args.Bytes());
  if (!user) {
    call.reply.Null();
    return absl::OkStatus();
  }
  Fields fields(call.reply);
  fields["flags"].Set(user->Flags().size());
  for (const std::string& flag : user->Flags()) call.reply.Bulk(flag);
  fields["passwords"].BulkArray(user->password_hashes());
  const absl::Span<const Selector> selectors = user->selectors();
  AddSelector(fields, selectors[0]);
  fields["selectors"].Array(selectors.size() - 1);
  for (const Selector& selector : selectors.subspan(1)) {
    Fields inner(call.reply);
    AddSelector(inner, selector);
    inner.Close();
  }
  fields.Close();
  return absl::OkStatus();
}

absl::Status List(Call& call) {
  call.reply.BulkArray(Shared::Of(call).users.Lines());
  return absl::OkStatus();
}

absl::Status UserNames(Call& call) {
  const Users::Map users = Shared::Of(call).users.All();
  call.reply.Array(users.size());
  for (const auto& [name, user] : users) call.reply.Bulk(name);
  return absl::OkStatus();
}

absl::Status WhoAmI(Call& call) {
  call.reply.Bulk(Client::Of(call).labels().user);
  return absl::OkStatus();
}

absl::Status ListCategory(Call& call) {
  if (call.args.left() > 1) return commands::BadSubcommand(call);
  if (call.args.done()) {
    call.reply.BulkArray(kCategoryNames);
    return absl::OkStatus();
  }
  const std::string_view name = call.args.Bytes();
  if (!FindCategory(name)) return errors::Invalid(Cat("Unknown category '", name, "'"));
  return call.BulkArray([&](Visitor visit) {
    for (const Command& command : call.session.table().commands()) {
      if (InCategory(command, name)) visit(command.spec->name);
    }
    return absl::OkStatus();
  });
}

absl::Status GenPass(Call& call) {
  if (call.args.left() > 1) return commands::BadSubcommand(call);
  const int64_t bits = call.args.done() ? kUsualPasswordBits : call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  if (bits <= 0 || bits > kMaxPasswordBits) {
    return errors::Invalid(Cat("ACL GENPASS argument must be the number of bits for the output ",
                               "password, a positive number up to ", kMaxPasswordBits));
  }
  unsigned char bytes[kMaxPasswordBits / 8];
  if (RAND_bytes(bytes, sizeof bytes) != 1) return absl::InternalError("no randomness to be had");
  const std::string digits = absl::BytesToHexString({reinterpret_cast<char*>(bytes), sizeof bytes});
  call.reply.Bulk(digits.substr(0, (bits + 3) / 4));
  return absl::OkStatus();
}

absl::Status DryRun(Call& call) {
  const std::string_view name = call.args.Bytes();
  const Names words = call.args.Rest();
  const std::shared_ptr<const User> user = Shared::Of(call).users.Find(name);
  if (!user) return errors::Invalid(Cat("User '", name, "' not found"));
  const absl::StatusOr<const Command*> command = call.session.table().Resolve(words);
  if (!command.ok()) return errors::Invalid(Cat("Command '", words[0], "' not found"));
  SCORIA_RETURN_IF_ERROR(commands::CheckArity(*(*command)->spec, words.size()));
  const std::optional<Denial> denial = user->Check(**command, words);
  denial ? call.reply.Bulk(Explain(*denial, *user, /*detailed=*/true)) : call.reply.Ok();
  return absl::OkStatus();
}

absl::Status Log(Call& call) {
  if (call.args.left() > 1) return commands::BadSubcommand(call);
  DenialLog& log = Shared::Of(call).denials;
  if (call.args.Flag("RESET")) {
    log.Clear();
    return call.Ok();
  }
  const int64_t count = call.args.done() ? kUsualLogEntries : call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  log.WriteTo(call.reply, std::max<int64_t>(count, 0));
  return absl::OkStatus();
}

absl::Status RequireAclFile(const Settings& settings) {
  if (!settings.aclfile.empty()) return absl::OkStatus();
  return errors::Invalid(
      "This instance is not configured to use an ACL file. Set aclfile, or keep the users in the "
      "configuration file with CONFIG REWRITE.");
}

absl::Status Load(Call& call) {
  return call.Ok(ChangeUsers(call, [](Shared& shared) {
    SCORIA_RETURN_IF_ERROR(RequireAclFile(*shared.settings()));
    return shared.users.Load(*shared.settings());
  }));
}

absl::Status Save(Call& call) {
  Shared& shared = Shared::Of(call);
  const std::lock_guard lock(shared.administration);
  const std::shared_ptr<const Settings> settings = shared.settings();
  SCORIA_RETURN_IF_ERROR(RequireAclFile(*settings));
  SCORIA_RETURN_IF_ERROR(CheckRequirePass(*settings, *shared.users.Find(kDefaultUser)));
  const auto is_user = [](std::string_view name) { return name == "user"; };
  return call.Ok(
      RewriteConfigFile(settings->aclfile, settings->dir, is_user, shared.users.Lines()));
}

constexpr uint32_t kInspects = kAdmin | kNoScript;
constexpr uint32_t kChanges = kInspects | kWaits;

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"acl", -2, 0, {}, nullptr, "subcommand", "Manages users and their permissions."},
    {"acl|setuser", -3, kChanges, {}, SetUser, "username [rule [rule ...]]",
     "Creates a user or changes one.", "O(rules + clients)",
     "A user who loses any channel pattern loses all subscribed connections. A rule that names a "
     "command that scoria lacks is an error."},
    {"acl|deluser", -3, kChanges, {}, DelUser, "username [username ...]",
     "Removes users and closes their connections.", "O(users + clients)"},
    {"acl|getuser", 3, kInspects, {}, GetUser, "username", "Describes a user.", "O(rules)"},
    {"acl|list", 2, kInspects, {}, List, "", "Describes every user as a line of rules.", "O(users)"},
    {"acl|users", 2, kInspects, {}, UserNames, "", "Lists the users' names.", "O(users)"},
    {"acl|whoami", 2, kNoScript, {}, WhoAmI, "", "Names the connection's user."},
    {"acl|cat", -2, kNoScript, {}, ListCategory, "[category]",
     "Lists the categories, or the commands in one.", "O(commands)"},
    {"acl|genpass", -2, kNoScript, {}, GenPass, "[bits]", "Makes a random password."},
    {"acl|dryrun", -4, kInspects, {}, DryRun, "username command [argument [argument ...]]",
     "Says whether a user may run a command.", "O(arguments)",
     "It also applies the rule for SORT's BY and GET."},
    {"acl|log", -2, kInspects, {}, Log, "[count | RESET]", "Lists the latest denials.", "O(count)"},
    {"acl|load", 2, kChanges, {}, Load, "", "Replaces the users with those of the ACL file.",
     "O(users + clients)", "A default user that disagrees with `requirepass` is an error."},
    {"acl|save", 2, kChanges, {}, Save, "", "Writes the users to the ACL file.", "O(users)",
     "The file must be inside the database directory."},
    commands::HelpRow("acl|help"),
};
// clang-format on

}  // namespace

commands::CommandGroup AclCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
