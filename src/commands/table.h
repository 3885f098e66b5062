#pragma once

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "commands/spec.h"

namespace scoria::commands {

// Every command that a session knows.
class CommandTable {
 public:
  struct Command {
    const CommandSpec* spec;
    std::string_view group;
    // Its position in commands(), for tables of statistics and permissions.
    size_t index;
    bool has_subcommands;
  };

  // The commands that need no server, and `more`.
  explicit CommandTable(absl::Span<const CommandGroup> more = {});
  CommandTable(const CommandTable&) = delete;
  CommandTable& operator=(const CommandTable&) = delete;
  static const CommandTable& Builtin();

  // Sorted by name, subcommands included.
  const std::vector<Command>& commands() const { return commands_; }
  // In any case; a subcommand is "object|encoding". Null if there is none.
  const Command* Find(std::string_view name) const;
  // The command or subcommand that `words` ask for, or Redis's error. The arity is not checked.
  absl::StatusOr<const Command*> Resolve(Names words) const;

 private:
  std::vector<Command> commands_;
  absl::flat_hash_map<std::string_view, const Command*> by_name_;
};

// OK, or Redis's error for a wrong number of arguments.
absl::Status CheckArity(const CommandSpec& spec, size_t words);

}  // namespace scoria::commands
