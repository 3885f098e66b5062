#include "commands/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "commands/groups.h"
#include "types/errors.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

constexpr size_t kMaxNameBytes = 48;
// How much of a client's words an error repeats.
constexpr size_t kMaxEchoBytes = 128;

std::string_view Echo(std::string_view word, size_t limit = kMaxEchoBytes) {
  return word.substr(0, std::min(limit, word.find('\0')));
}

absl::Status UnknownCommand(Names words) {
  std::string shown;
  for (const std::string_view word : words.subspan(1)) {
    if (shown.size() >= kMaxEchoBytes) break;
    shown += Cat("'", Echo(word, kMaxEchoBytes - shown.size()), "' ");
  }
  return errors::Invalid(Cat("unknown command '", Echo(words[0]), "'",
                             shown.empty() ? "" : ", with args beginning with: ", shown));
}

}  // namespace

CommandTable::CommandTable(absl::Span<const CommandGroup> more) {
  std::vector<CommandGroup> groups = BuiltinGroups();
  groups.insert(groups.end(), more.begin(), more.end());
  for (const CommandGroup& group : groups) {
    for (const CommandSpec& spec : group.commands)
      commands_.push_back({&spec, group.name, 0, false});
  }
  std::ranges::sort(commands_, {}, [](const Command& command) { return command.spec->name; });
  for (size_t index = 0; index < commands_.size(); ++index) {
    Command& command = commands_[index];
    const std::string_view name = command.spec->name;
    command.index = index;
    by_name_[name] = &command;
    if (const size_t bar = name.find('|'); bar != std::string_view::npos) {
      commands_[by_name_.at(name.substr(0, bar))->index].has_subcommands = true;
    }
  }
}

const CommandTable& CommandTable::Builtin() {
  static const CommandTable* const kTable = new CommandTable;
  return *kTable;
}

const CommandTable::Command* CommandTable::Find(std::string_view name) const {
  if (name.size() > kMaxNameBytes) return nullptr;
  char lower[kMaxNameBytes];
  std::ranges::transform(name, lower, [](unsigned char c) { return absl::ascii_tolower(c); });
  const auto found = by_name_.find(std::string_view(lower, name.size()));
  return found == by_name_.end() ? nullptr : found->second;
}

absl::StatusOr<const CommandTable::Command*> CommandTable::Resolve(Names words) const {
  const Command* const command = Find(words[0]);
  if (command == nullptr || words[0].find('|') != std::string_view::npos) {
    return UnknownCommand(words);
  }
  if (!command->has_subcommands || words.size() == 1) return command;
  const Command* const subcommand = Find(Cat(words[0], "|", words[1].substr(0, kMaxNameBytes)));
  if (subcommand != nullptr) return subcommand;
  return errors::Invalid(
      Cat("unknown subcommand '", Echo(words[1]), "'. Try ", Uppercase(words[0]), " HELP."));
}

absl::Status CheckArity(const CommandSpec& spec, size_t words) {
  const auto count = static_cast<int64_t>(words);
  if (spec.arity >= 0 ? count == spec.arity : count >= -spec.arity) return absl::OkStatus();
  return errors::Invalid(Cat("wrong number of arguments for '", spec.name, "' command"));
}

}  // namespace scoria::commands
