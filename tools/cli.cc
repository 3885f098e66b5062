#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "api/state.h"
#include "commands/session.h"
#include "line_editor.h"
#include "progress.h"
#include "resp/display.h"
#include "resp/inline_command.h"
#include "resp/value_parser.h"
#include "subcommand.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

using commands::CommandTable;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

struct Flags {
  DatabaseFlags database;
  int db = 0;
  bool create = false;
  bool raw = isatty(STDOUT_FILENO) == 0;
};

// A command that fails inside EXEC is an item of its reply.
bool HasError(const Value& reply) {
  return reply.kind == Value::Kind::kError || std::ranges::any_of(reply.items, HasError);
}

// As it is typed: "OBJECT ENCODING".
std::string Phrase(const commands::Command& command) {
  std::string phrase = Uppercase(command.spec->name);
  std::ranges::replace(phrase, '|', ' ');
  return phrase;
}

// One session, whose replies go to standard output.
class Console {
 public:
  Console(Db& db, const Flags& flags)
      : session_(*db.state().instance, CommandTable::Builtin()), raw_(flags.raw) {
    session_.context().db = flags.db;
    session_.NeverBlock();
  }

  void Run(const std::vector<std::string>& command) {
    const std::vector<std::string_view> words(command.begin(), command.end());
    resp::Reply reply;
    session_.Execute(words, reply);
    std::string_view bytes = reply.bytes();
    while (const std::optional<Value> value = resp::TakeValue(bytes)) Show(*value);
  }

  // Returns false if the line asks to leave.
  bool RunLine(std::string_view line) {
    const std::optional<std::vector<std::string>> words = resp::SplitInlineCommand(line);
    if (!words) {
      std::cout << "Invalid argument(s)\n" << std::flush;
      ++failures_;
      // A transaction must not commit without one of its commands.
      if (session_.queue()) session_.queue()->failed = true;
      return true;
    }
    if (words->empty()) return true;
    const std::string name = Lowercase(words->front());
    if (name == "quit" || name == "exit") return false;
    name == "help" ? Help(*words) : Run(*words);
    return true;
  }

  std::string Prompt() {
    const int db = session_.context().db;
    return Cat("scoria", db == 0 ? "" : Cat("[", db, "]"), session_.queue() ? "(TX)> " : "> ");
  }

  absl::Status Outcome() {
    if (!std::cout) return absl::UnavailableError("cannot write the replies");
    if (session_.queue())
      return absl::AbortedError("MULTI has no EXEC, so its commands did not run");
    if (failures_ == 0) return absl::OkStatus();
    return absl::AbortedError(Cat(FormatCount(failures_, "command"), " failed"));
  }

 private:
  void Show(const Value& reply) {
    failures_ += HasError(reply) ? 1 : 0;
    (raw_ ? resp::DisplayRaw : resp::Display)(std::cout, reply);
    std::cout.flush();
  }

  void Help(const std::vector<std::string>& words) const {
    const commands::Command* command = nullptr;
    if (words.size() == 2) command = session_.table().Find(words[1]);
    if (words.size() == 3) command = session_.table().Find(Cat(words[1], "|", words[2]));
    if (command == nullptr) {
      std::cout << "HELP and a command's name describes it. Tab completes names. QUIT leaves.\n";
      return;
    }
    std::cout << Phrase(*command) << ' ' << command->spec->syntax << "\n  "
              << command->spec->summary << '\n';
  }

  commands::Session session_;
  const bool raw_;
  uint64_t failures_ = 0;
};

void RunShell(Console& console) {
  std::vector<std::string> phrases;
  for (const commands::Command& command : CommandTable::Builtin().commands()) {
    phrases.push_back(Phrase(command));
  }
  LineEditor editor(std::move(phrases));
  while (const std::optional<std::string> line = editor.Read(console.Prompt())) {
    if (!console.RunLine(*line)) return;
  }
  std::cout << '\n';
}

void RunScript(Console& console) {
  std::string line;
  for (bool first = true; std::getline(std::cin, line); first = false) {
    if (first && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    if (!console.RunLine(line)) return;
  }
}

absl::Status RunCli(Flags& flags, const std::vector<std::string>& command) {
  if (!command.empty() && command.front().starts_with('-')) {
    return absl::InvalidArgumentError(Cat("cli has no option ", Quoted(command.front())));
  }
  const bool shell = command.empty() && isatty(STDIN_FILENO) != 0;
  // A script syncs once, at its end, instead of after each line.
  if (!shell) flags.database.options.fsync = Fsync::kEverySecond;
  flags.database.options.create_if_missing = flags.create;
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Db> db,
                          Db::Open(flags.database.dir, flags.database.options));
  Console console(*db, flags);
  if (shell) {
    RunShell(console);
    return absl::OkStatus();
  }
  command.empty() ? RunScript(console) : console.Run(command);
  SCORIA_RETURN_IF_ERROR(db->Sync());
  return console.Outcome();
}

}  // namespace

Action DefineCli(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  app.description("Run commands on a database, with no server");
  app.footer(
      "A command may follow the options. Without one, commands come from standard input,\n"
      "which on a terminal is a shell. The exit status is 1 if a command fails.\n\n"
      "Examples:\n"
      "  scoria cli --dir data LRANGE jobs 0 -1\n"
      "  scoria cli --dir data --create < commands.txt\n"
      "  scoria cli --dir data");
  flags->database.AddTo(app);
  app.add_option("-n,--db", flags->db, "The numbered database to start in")
      ->check(CLI::Range(0, Db::kDatabases - 1));
  app.add_flag("--raw,!--no-raw", flags->raw, "Print bare values; the default in a pipe");
  app.add_flag("--create", flags->create, "Create the database if there is none");
  // From the command's name on, every word is the command's, whatever it starts with.
  app.prefix_command();
  return [flags, &app] { return RunCli(*flags, app.remaining()); };
}

}  // namespace scoria::tool
