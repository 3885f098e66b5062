#include <algorithm>

#include "commands/help.h"
#include "commands/session.h"
#include "server/access/categories.h"
#include "server/access/key_use.h"
#include "server/fields.h"
#include "server/manual/syntax.h"
#include "server/server_commands.h"
#include "util/glob.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::Command;
using commands::CommandSpec;
using commands::CommandTable;
using commands::KeySpec;
using resp::Reply;
using enum commands::Flag;
using CommandList = std::vector<const Command*>;

// The subcommands of `parent`, or for an empty one the commands that are no subcommands.
CommandList Under(const CommandTable& table, std::string_view parent) {
  CommandList found;
  for (const Command& command : table.commands()) {
    const std::string_view name = command.spec->name;
    const size_t bar = name.find('|');
    if (name.substr(0, bar == name.npos ? 0 : bar) == parent) found.push_back(&command);
  }
  return found;
}

// The commands that the arguments name, with null for an unknown one; or else all of them.
CommandList Asked(Call& call) {
  if (call.args.done()) return Under(call.session.table(), "");
  CommandList found;
  for (const std::string_view name : call.args.Rest())
    found.push_back(call.session.table().Find(name));
  return found;
}

void WriteFlags(Reply& reply, std::initializer_list<std::pair<std::string_view, bool>> flags) {
  reply.Set(std::ranges::count_if(flags, [](const auto& flag) { return flag.second; }));
  for (const auto& [name, applies] : flags) {
    if (applies) reply.Status(name);
  }
}

void WriteKeyFlags(Reply& reply, const KeyUse& use) {
  WriteFlags(reply, {{"RO", !use.write},
                     {"RW", use.write && use.read},
                     {"OW", use.write && !use.read},
                     {"access", use.read},
                     {"update", use.write}});
}

// One half of a key specification.
struct Search {
  std::string_view type;
  std::vector<std::pair<std::string_view, int>> terms = {};
};

void WriteKeySpec(Reply& reply, const KeyUse& use, const Search& begin, const Search& find) {
  Fields fields(reply);
  WriteKeyFlags(fields["flags"], use);
  for (const Search* search : {&begin, &find}) {
    Fields half(fields[search == &begin ? "begin_search" : "find_keys"]);
    half["type"].Bulk(search->type);
    Fields terms(half["spec"]);
    for (const auto& [name, number] : search->terms) terms[name].Integer(number);
    terms.Close();
    half.Close();
  }
  fields.Close();
}

void WriteKeySpecs(Reply& reply, const CommandSpec& spec) {
  const KeySpec& keys = spec.keys;
  const Reply::Mark start = reply.mark();
  size_t count = 0;
  const auto add = [&](const Search& begin, const Search& find) {
    WriteKeySpec(reply, UsualKeyUse(spec, count++), begin, find);
  };
  const auto add_range = [&](int first, int last) {
    add({"index", {{"index", first}}},
        {"range",
         {{"lastkey", last < 0 ? last : last - first}, {"keystep", keys.step}, {"limit", 0}}});
  };
  if (keys.first > 0) {
    const KeyUse first = UsualKeyUse(spec, 0);
    const KeyUse others = UsualKeyUse(spec, 1);
    const bool alone =
        keys.first != keys.last && (first.read != others.read || first.write != others.write);
    if (alone) add_range(keys.first, keys.first);
    add_range(keys.first + (alone ? keys.step : 0), keys.last);
  }
  if (keys.count_at > 0) {
    add({"index", {{"index", keys.count_at}}},
        {"keynum", {{"keynumidx", 0}, {"firstkey", 1}, {"keystep", keys.step}}});
  }
  if (keys.find != nullptr) add({"unknown"}, {"unknown"});
  reply.CloseSet(start, count);
}

void WriteInfo(Reply& reply, const CommandTable& table, const Command& command) {
  const CommandSpec& spec = *command.spec;
  const KeySpec& keys = spec.keys;
  const Categories categories = CategoriesOf(command);
  const auto in = [&](std::string_view name) { return categories[*FindCategory(name)]; };
  reply.Array(10);
  reply.Bulk(spec.name);
  reply.Integer(spec.arity);
  WriteFlags(reply, {{"write", in("write")},
                     {"readonly", in("read") || (spec.Has(kRunsScript) && !spec.CountsAsWrite())},
                     {"admin", in("admin")},
                     {"pubsub", in("pubsub")},
                     {"noscript", spec.Has(kNoScript)},
                     {"blocking", in("blocking")},
                     {"fast", in("fast")},
                     {"no_auth", spec.Has(kNoAuth)},
                     {"no_multi", spec.Has(kNoMulti)},
                     {"movablekeys", keys.count_at > 0 || keys.find != nullptr}});
  for (const int position : {keys.first, keys.last, keys.step}) {
    reply.Integer(keys.first > 0 ? position : 0);
  }
  reply.Set(categories.count());
  for (size_t index = 0; index < categories.size(); ++index) {
    if (categories[index]) reply.Status(Cat("@", kCategoryNames[index]));
  }
  reply.Set(0);
  WriteKeySpecs(reply, spec);
  const CommandList subcommands = command.has_subcommands ? Under(table, spec.name) : CommandList();
  subcommands.empty() ? reply.Set(0) : reply.Array(subcommands.size());
  for (const Command* subcommand : subcommands) WriteInfo(reply, table, *subcommand);
}

absl::Status Info(Call& call) {
  const CommandList commands = Asked(call);
  call.reply.Array(commands.size());
  for (const Command* command : commands) {
    command != nullptr ? WriteInfo(call.reply, call.session.table(), *command) : call.reply.Null();
  }
  return absl::OkStatus();
}

void WriteArguments(Reply& reply, const std::vector<Argument>& arguments) {
  // Indexed by kind.
  static constexpr std::string_view kTypes[] = {"string", "pure-token", "block", "oneof"};
  reply.Array(arguments.size());
  for (const Argument& argument : arguments) {
    Fields fields(reply);
    fields["name"].Bulk(Lowercase(argument.word));
    fields["type"].Bulk(kTypes[static_cast<size_t>(argument.kind)]);
    if (argument.kind == Argument::Kind::kKeyword) fields["token"].Bulk(argument.word);
    if (argument.optional || argument.repeated) {
      WriteFlags(fields["flags"],
                 {{"optional", argument.optional}, {"multiple", argument.repeated}});
    }
    if (!argument.parts.empty()) WriteArguments(fields["arguments"], argument.parts);
    fields.Close();
  }
}

void WriteDocs(Reply& reply, const CommandTable& table, const CommandList& commands) {
  Fields all(reply);
  for (const Command* command : commands) {
    if (command == nullptr) continue;
    const CommandSpec& spec = *command->spec;
    Fields fields(all[spec.name]);
    fields["summary"].Bulk(spec.summary);
    fields["group"].Bulk(command->group);
    fields["complexity"].Bulk(spec.cost);
    if (command->has_subcommands) {
      WriteDocs(fields["subcommands"], table, Under(table, spec.name));
    } else if (!spec.syntax.empty()) {
      WriteArguments(fields["arguments"], ParseSyntax(spec.syntax));
    }
    fields.Close();
  }
  all.Close();
}

absl::Status Docs(Call& call) {
  WriteDocs(call.reply, call.session.table(), Asked(call));
  return absl::OkStatus();
}

absl::Status Count(Call& call) {
  call.reply.Count(Under(call.session.table(), "").size());
  return absl::OkStatus();
}

absl::Status List(Call& call) {
  commands::Args& args = call.args;
  std::function<bool(const Command&)> wanted = [](const Command&) { return true; };
  if (args.left() == 3 && args.Flag("FILTERBY")) {
    const std::string filter = Lowercase(args.Bytes());
    if (filter != "pattern" && filter != "aclcat" && filter != "module") return errors::Syntax();
    wanted = [filter, word = Lowercase(args.Bytes())](const Command& command) {
      if (filter == "pattern") return GlobMatch(word, command.spec->name);
      return filter == "aclcat" && FindCategory(word) && InCategory(command, word);
    };
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  return call.BulkArray([&](Visitor visit) {
    for (const Command& command : call.session.table().commands()) {
      if (wanted(command)) visit(command.spec->name);
    }
    return absl::OkStatus();
  });
}

template <bool kWithFlags>
absl::Status GetKeys(Call& call) {
  const Names words = call.args.Rest();
  const absl::StatusOr<const Command*> command = call.session.table().Resolve(words);
  if (!command.ok()) return errors::Invalid("Invalid command specified");
  const CommandSpec& spec = *(*command)->spec;
  const KeySpec& keys = spec.keys;
  if (keys.first == 0 && keys.count_at == 0 && keys.find == nullptr) {
    return errors::Invalid("The command has no key arguments");
  }
  if (!commands::CheckArity(spec, words.size()).ok()) {
    return errors::Invalid("Invalid number of arguments specified for command");
  }
  KeyUses uses = KeyUsesOf(spec, words);
  if (keys.count_at > 0) {
    const int64_t count = ParseInt64(words[keys.count_at]).value_or(0);
    if (count < 1 || count >= std::ssize(words) - keys.count_at) uses.named.clear();
  }
  if (uses.named.empty() && (*command)->group != "scripting") {
    return errors::Invalid("Invalid arguments specified for command");
  }
  call.reply.Array(uses.named.size());
  for (const KeyUse& use : uses.named) {
    if (kWithFlags) call.reply.Array(2);
    call.reply.Bulk(use.key);
    if (kWithFlags) WriteKeyFlags(call.reply, use);
  }
  return absl::OkStatus();
}

constexpr std::string_view kAnyCommand = "command [argument [argument ...]]";
constexpr std::string_view kCoarseFlags =
    "Key flags say what access control needs: every kind of write is an `update`.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"command", -1, kWaits, {}, Info, "", "Describes every command.", "O(commands)"},
    {"command|info", -2, kWaits, {}, Info, "[name [name ...]]",
     "Gives the arity, flags, keys and categories of commands.", "O(names)",
     "There are no tips, and no flags about replicas, loading or memory."},
    {"command|docs", -2, kWaits, {}, Docs, "[name [name ...]]",
     "Gives the summary, cost and arguments of commands.", "O(names)",
     "The words are scoria's own, and every value has the type `string`."},
    {"command|count", 2, 0, {}, Count, "", "Counts the commands.", "O(commands)"},
    {"command|list", -2, kWaits, {}, List, "[FILTERBY <MODULE name | ACLCAT category | PATTERN pattern>]",
     "Lists the commands' names.", "O(commands)"},
    {"command|getkeys", -3, 0, {}, GetKeys<false>, kAnyCommand, "Finds the keys in a command.",
     "O(arguments)"},
    {"command|getkeysandflags", -3, 0, {}, GetKeys<true>, kAnyCommand,
     "Finds the keys in a command, and how it uses them.", "O(arguments)", kCoarseFlags},
    commands::HelpRow("command|help"),
};
// clang-format on

}  // namespace

commands::CommandGroup CommandCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
