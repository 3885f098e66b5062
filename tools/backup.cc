#include <CLI/CLI.hpp>

#include "progress.h"
#include "scoria/db.h"
#include "subcommand.h"
#include "util/status.h"
#include "util/text.h"
#include "watch_writes.h"

namespace scoria::tool {
namespace {

struct Flags {
  DatabaseFlags database;
  std::string destination;
};

absl::Status RunBackup(const Flags& flags) {
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Db> db, flags.database.OpenExisting());
  Progress progress("backing up", Progress::Unit::kBytes);
  const auto stored = [&] {
    const DbStatistics statistics = db->Statistics();
    return statistics.table_bytes + statistics.blob_bytes;
  };
  SCORIA_RETURN_IF_ERROR(
      WatchWrites(progress, stored(), [&] { return db->Backup(flags.destination); }));
  progress.Finish(Cat("backed up ", FormatBytes(stored()), " to ", Quoted(flags.destination)));
  return absl::OkStatus();
}

}  // namespace

Action DefineBackup(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  app.description("Copy a database to a new directory, which opens as a database");
  app.footer(
      "To back up a running server, send it BGSAVE.\n\n"
      "Example:\n"
      "  scoria backup --dir data /mnt/backups/monday");
  flags->database.AddTo(app);
  app.add_option("DEST", flags->destination, "A new or empty directory")->required();
  return [flags] { return RunBackup(*flags); };
}

}  // namespace scoria::tool
