#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "progress.h"
#include "scoria/db.h"
#include "transfer.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

const std::map<std::string, DumpFormat>& Formats() {
  static const std::map<std::string, DumpFormat> formats = {{"scoria", DumpFormat::kScoria},
                                                            {"rdb", DumpFormat::kRdb},
                                                            {"resp", DumpFormat::kResp},
                                                            {"jsonl", DumpFormat::kJsonLines}};
  return formats;
}

struct Flags {
  DatabaseFlags database;
  std::string format = "scoria";
  KeySelection only;
  std::string file;
};

absl::Status RunDump(Flags& flags) {
  const bool to_terminal = flags.file == "-" && isatty(STDOUT_FILENO) != 0;
  if (to_terminal && flags.format != "jsonl") {
    return absl::InvalidArgumentError(
        Cat("the ", flags.format, " format is binary: redirect the output, or use --format jsonl"));
  }
  flags.database.options.create_if_missing = false;
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Db> db,
                          Db::Open(flags.database.dir, flags.database.options));
  Progress progress("dumping", Progress::Unit::kKeys);
  DumpOptions options{.format = Formats().at(flags.format), .only = flags.only};
  if (!to_terminal) options.progress = std::bind_front(&Progress::Update, &progress);
  SCORIA_ASSIGN_OR_RETURN(const DumpSummary summary, flags.file == "-"
                                                         ? Dump(*db, std::cout, options)
                                                         : Dump(*db, flags.file, options));
  progress.Finish(Cat("dumped ", DescribeContents(summary.keys, summary.libraries), " as ",
                      summary.format, " (", FormatBytes(summary.bytes), ")"));
  return absl::OkStatus();
}

}  // namespace

void AddSelectionFlags(CLI::App& app, KeySelection& only) {
  app.add_option("--db", only.db, "Only this numbered database")
      ->check(CLI::Range(0, Db::kDatabases - 1));
  app.add_option_function<std::string>(
         "--match", [&only](const std::string& pattern) { only.match = pattern; },
         "Only keys that match, as in KEYS")
      ->type_name("PATTERN");
}

std::string DescribeContents(uint64_t keys, uint64_t libraries) {
  if (libraries == 0) return FormatCount(keys, "key");
  return Cat(FormatCount(keys, "key"), " and ",
             FormatCount(libraries, "function library", "function libraries"));
}

Action DefineDump(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  app.description("Write a database to a file");
  app.footer(
      "Examples:\n"
      "  scoria dump --dir data data.scoria\n"
      "  scoria dump --dir data --format rdb dump.rdb\n"
      "  scoria dump --dir data --format jsonl --match 'user:*' - | jq .key\n"
      "  scoria dump --dir data --format resp - | redis-cli --pipe");
  flags->database.AddTo(app);
  app.add_option("--format", flags->format, "scoria's own, RDB for Redis, commands, or JSON Lines")
      ->check(CLI::IsMember(Formats()))
      ->capture_default_str();
  AddSelectionFlags(app, flags->only);
  app.add_option("FILE", flags->file, "Where to write; - is standard output")->required();
  return [flags] { return RunDump(*flags); };
}

}  // namespace scoria::tool
