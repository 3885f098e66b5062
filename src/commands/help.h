#pragma once

#include "commands/call.h"

// What commands with subcommands have in common.
namespace scoria::commands {

// Replies with the syntax and summary of each subcommand, from the command table.
absl::Status ReplyWithHelp(Call& call);

// The row for a subcommand such as "config|help".
constexpr CommandSpec HelpRow(std::string_view name) {
  return {name, 2, 0, {}, ReplyWithHelp, "", "Lists the subcommands."};
}

// Redis's error for arguments that a subcommand's arity lets through.
absl::Status BadSubcommand(const Call& call);

}  // namespace scoria::commands
