#include "commands/help.h"

#include "commands/session.h"
#include "util/text.h"

namespace scoria::commands {

absl::Status ReplyWithHelp(Call& call) {
  const std::string prefix = Lowercase(call.words[0]) + "|";
  std::vector<std::string> lines = {
      Cat(Uppercase(call.words[0]), " <subcommand> [<argument> ...], with these subcommands:")};
  for (const Command& command : call.session.table().commands()) {
    const CommandSpec& spec = *command.spec;
    if (!spec.name.starts_with(prefix)) continue;
    lines.push_back(Cat(Uppercase(spec.name.substr(prefix.size())), spec.syntax.empty() ? "" : " ",
                        spec.syntax));
    lines.push_back(Cat("    ", spec.summary));
  }
  call.reply.Array(lines.size());
  for (const std::string& line : lines) call.reply.Status(line);
  return absl::OkStatus();
}

absl::Status BadSubcommand(const Call& call) {
  return errors::Invalid(Cat("unknown subcommand or wrong number of arguments for '", call.words[1],
                             "'. Try ", Uppercase(call.words[0]), " HELP."));
}

}  // namespace scoria::commands
