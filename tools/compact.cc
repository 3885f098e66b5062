#include <CLI/CLI.hpp>

#include "progress.h"
#include "scoria/db.h"
#include "subcommand.h"
#include "util/status.h"
#include "util/text.h"
#include "watch_writes.h"

namespace scoria::tool {
namespace {

std::string StoredSize(const Db& db) {
  const DbStatistics statistics = db.Statistics();
  return FormatBytes(statistics.table_bytes + statistics.blob_bytes);
}

absl::Status RunCompact(const DatabaseFlags& flags) {
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Db> db, flags.OpenExisting());
  Progress progress("compacting", Progress::Unit::kBytes);
  const std::string before = StoredSize(*db);
  progress.Print(Cat("compacting ", before));
  // How much survives, and so has to be written, is known only at the end.
  SCORIA_RETURN_IF_ERROR(WatchWrites(progress, std::nullopt, [&] { return db->Compact(); }));
  progress.Finish(Cat("compacted ", before, " to ", StoredSize(*db)));
  return absl::OkStatus();
}

}  // namespace

Action DefineCompact(CLI::App& app) {
  auto flags = std::make_shared<DatabaseFlags>();
  app.description("Give back the disk space of deleted and expired data");
  app.footer("Example:\n  scoria compact --dir data");
  flags->AddTo(app);
  return [flags] { return RunCompact(*flags); };
}

}  // namespace scoria::tool
