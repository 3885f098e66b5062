#include "api/check.h"

#include "absl/strings/strip.h"
#include "api/state.h"
#include "store/audit.h"
#include "store/log_recovery.h"
#include "types/verify.h"
#include "util/text.h"

namespace scoria {
namespace {

namespace fs = std::filesystem;

std::string Describe(const store::Finding& finding) {
  if (!finding.db) return finding.what;
  return Cat("database ", *finding.db, finding.key ? Cat(", key ", Quoted(*finding.key)) : "", ": ",
             finding.what);
}

absl::StatusOr<std::unique_ptr<Db>> Open(const fs::path& dir, Options options) {
  options.create_if_missing = false;
  // A repair syncs once, at its end.
  options.fsync = Fsync::kEverySecond;
  return OpenDb(dir, std::move(options), {.sweep = false, .keep_rows = true});
}

// `refusal` is why the database did not open. OK if it is worth trying again.
absl::Status RecoverLog(const fs::path& dir, const absl::Status& refusal,
                        const CheckOptions& options) {
  options.report(ToStd(absl::StripSuffix(refusal.message(), ToAbsl(store::kDamageAdvice))));
  SCORIA_ASSIGN_OR_RETURN(const store::Directory directory,
                          store::Directory::Lock(dir, /*create=*/false));
  const absl::StatusOr<std::optional<uint64_t>> lost = store::GroupsBeyondDamage(directory);
  if (!lost.ok() || !*lost) {
    return absl::DataLossError("cutting the log would not mend this damage: restore a backup");
  }
  options.report(Cat("the write-ahead log is damaged. Recovery keeps the writes before the damage ",
                     "and loses all from there on: at least ", **lost,
                     *lost == 1 ? " commit" : " commits", " of one or more commands"));
  if (!options.repair) return absl::DataLossError("to accept that loss, run again with --repair");
  SCORIA_ASSIGN_OR_RETURN(const fs::path copies, store::CutLogAtDamage(directory));
  options.report(Cat("the log is cut; the damaged files are kept in ", Quoted(copies.native())));
  return absl::OkStatus();
}

// One walk over the database. Each line that it reports starts with `label`.
absl::StatusOr<CheckSummary> Walk(store::Store& store, const CheckOptions& options, bool repair,
                                  std::string_view label) {
  CheckSummary summary;
  uint64_t total = 0;
  for (const store::Keyspace& keyspace : store.keyspaces()) total += keyspace.keys;
  const auto report = [&](const store::Finding& finding) {
    summary.left = ++summary.found;
    options.report(Cat(label, Describe(finding)));
  };
  const auto checked_key = [&] {
    ++summary.keys;
    if (options.progress) options.progress(summary.keys, std::max(total, summary.keys));
  };
  try {
    store::AuditRows(store, {report, repair, VerifyValue, RebuildValue, checked_key});
  } catch (const Fault& fault) {
    if (!absl::IsDataLoss(fault.status())) return fault.status();
    report({.what = Cat("the check cannot go on: ", fault.status().message())});
  }
  return summary;
}

absl::StatusOr<CheckSummary> CheckStore(store::Store& store, const CheckOptions& options) {
  const absl::Status checksums = store::VerifyChecksums(store);
  if (!checksums.ok()) {
    if (!absl::IsDataLoss(checksums)) return checksums;
    options.report(MessageOf(checksums));
    if (options.repair) options.report("a damaged file cannot be repaired: restore a backup");
    // This names the keys that are hit. Nothing may be derived from rows that cannot be read.
    SCORIA_ASSIGN_OR_RETURN(CheckSummary summary, Walk(store, options, /*repair=*/false, ""));
    summary.left = ++summary.found;
    return summary;
  }
  SCORIA_ASSIGN_OR_RETURN(const CheckSummary first, Walk(store, options, options.repair, ""));
  if (!options.repair || first.found == 0) return first;
  SCORIA_RETURN_IF_ERROR(store.Sync());
  SCORIA_ASSIGN_OR_RETURN(CheckSummary second,
                          Walk(store, options, /*repair=*/false, "not repaired: "));
  second.found = std::max(first.found, second.found);
  return second;
}

}  // namespace

absl::StatusOr<CheckSummary> Check(const fs::path& dir, const CheckOptions& options) {
  absl::StatusOr<std::unique_ptr<Db>> db = Open(dir, options.database);
  const bool refused = absl::IsDataLoss(db.status());
  if (refused) {
    SCORIA_RETURN_IF_ERROR(RecoverLog(dir, db.status(), options));
    db = Open(dir, options.database);
  }
  SCORIA_RETURN_IF_ERROR(db.status());
  SCORIA_ASSIGN_OR_RETURN(CheckSummary summary,
                          CheckStore((*db)->state().instance->store(), options));
  summary.found += refused ? 1 : 0;
  return summary;
}

}  // namespace scoria
