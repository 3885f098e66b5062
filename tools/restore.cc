#include <CLI/CLI.hpp>
#include <iostream>

#include "progress.h"
#include "transfer.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

using Existing = RestoreOptions::Existing;

struct Flags {
  DatabaseFlags database;
  RestoreOptions options;
  std::string file;
};

absl::Status RunRestore(const Flags& flags) {
  Progress progress("restoring", Progress::Unit::kBytes);
  RestoreOptions options = flags.options;
  options.database = flags.database.options;
  options.progress = std::bind_front(&Progress::Update, &progress);
  options.on_skipped = [&](std::string_view what) { progress.Print(Cat("left out ", what)); };
  // Only then does std::cin tell a read error from the end of the input.
  std::ios::sync_with_stdio(false);
  const std::string& dir = flags.database.dir;
  SCORIA_ASSIGN_OR_RETURN(const RestoreSummary summary, flags.file == "-"
                                                            ? Restore(dir, std::cin, options)
                                                            : Restore(dir, flags.file, options));
  std::string details = FormatBytes(summary.bytes);
  if (summary.commands != 0) details += Cat(", ", FormatCount(summary.commands, "command"));
  if (summary.skipped != 0) details += Cat(", ", summary.skipped, " left out");
  progress.Finish(Cat("restored ", summary.format, " (", details, ")"));
  progress.Print(Cat("the database holds ", DescribeContents(summary.keys, summary.libraries)));
  return absl::OkStatus();
}

}  // namespace

Action DefineRestore(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  RestoreOptions& options = flags->options;
  app.description("Load an RDB, an AOF, commands, JSON Lines or a scoria dump, all or nothing");
  app.footer(
      "Examples:\n"
      "  scoria restore --dir data dump.rdb\n"
      "  scoria restore --dir data --replace --skip-unsupported appendonlydir\n"
      "  scoria restore --dir data --merge --db 0 --match 'user:*' data.scoria\n"
      "  zcat dump.rdb.gz | scoria restore --dir data -");
  flags->database.AddTo(app);
  CLI::Option* const merge = app.add_flag_callback(
      "--merge", [&options] { options.existing = Existing::kMerge; },
      "Keep the data that is there, except for keys that the file has too");
  app.add_flag_callback(
         "--replace", [&options] { options.existing = Existing::kReplace; },
         "Drop all data that is there")
      ->excludes(merge);
  app.add_flag("--skip-unsupported", options.skip_unsupported,
               "List and leave out what scoria cannot hold, such as module types");
  app.add_flag("--skip-cut-tail", options.skip_cut_tail,
               "Leave out an AOF's incomplete last command or transaction");
  AddSelectionFlags(app, options.only);
  app.add_option("FILE", flags->file, "A file or an AOF directory; - is standard input")
      ->required();
  return [flags] { return RunRestore(*flags); };
}

}  // namespace scoria::tool
