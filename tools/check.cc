#include "api/check.h"

#include <CLI/CLI.hpp>

#include "progress.h"
#include "subcommand.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

struct Flags {
  DatabaseFlags database;
  bool repair = false;
};

absl::Status RunCheck(const Flags& flags) {
  Progress progress("checking", Progress::Unit::kKeys);
  const CheckOptions options{.database = flags.database.options,
                             .repair = flags.repair,
                             .report = std::bind_front(&Progress::Print, &progress),
                             .progress = std::bind_front(&Progress::Update, &progress)};
  SCORIA_ASSIGN_OR_RETURN(const CheckSummary summary, Check(flags.database.dir, options));
  std::string outcome = summary.found == 0 ? "no faults" : FormatCount(summary.found, "fault");
  if (summary.left < summary.found) outcome += Cat(", repaired ", summary.found - summary.left);
  progress.Finish(Cat("checked ", FormatCount(summary.keys, "key"), " and found ", outcome));
  if (summary.left == 0) return absl::OkStatus();
  return absl::DataLossError(
      flags.repair ? "faults remain: restore a backup, or delete any keys named above"
                   : "the database has faults; --repair mends indexes and counts, but not files");
}

}  // namespace

Action DefineCheck(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  app.description("Verify a database's checksums and invariants");
  app.footer(
      "The exit status is 1 if the database has a fault.\n\n"
      "Examples:\n"
      "  scoria check --dir data\n"
      "  scoria check --dir data --repair");
  flags->database.AddTo(app);
  app.add_flag("--repair", flags->repair,
               "Rebuild indexes and counts, and cut a damaged log at the damage");
  return [flags] { return RunCheck(*flags); };
}

}  // namespace scoria::tool
