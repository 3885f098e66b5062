#include "dump/export.h"

#include "dump/command_file.h"
#include "dump/json_lines.h"
#include "dump/native_format.h"
#include "dump/rdb_writer.h"
#include "store/cursor.h"
#include "store/snapshot.h"
#include "store/store.h"
#include "types/function_store.h"
#include "util/glob.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

using store::Edit;

// The selected part of one snapshot, which can be walked more than once.
class Exporter {
 public:
  Exporter(store::Store& store, const KeySelection& only)
      : only_(only),
        snapshot_(ValueOrRaise(store.TakeSnapshot())),
        edit_(store, {.snapshot = snapshot_.get()}) {}

  // Keys whose header `wanted` turns down are not opened.
  void Walk(Sink& sink, bool (*wanted)(const store::Header&) = nullptr) {
    keys_ = 0;
    if (SelectsAll(only_)) {
      const std::map<std::string, std::string> libraries = FunctionStore(edit_).List();
      for (const auto& [name, source] : libraries) sink.AddLibrary(source);
      libraries_ = libraries.size();
    }
    const std::string prefix = GlobPrefix(only_.match.value_or(""));
    for (int db = 0; db < store::kDatabases; ++db) {
      if (only_.db.value_or(db) != db) continue;
      edit_.Select(db);
      store::Cursor rows(
          edit_, {store::Family::kKeys, edit_.KeyspaceOf(db), prefix, store::PrefixEnd(prefix)});
      while (rows.Next()) {
        if (wanted != nullptr && !wanted(store::DecodeRecord(rows.value()).header)) continue;
        if (only_.match && !GlobMatch(*only_.match, rows.suffix())) continue;
        // Opening a key stages the removal of what has expired, which must not pile up.
        const Edit::Savepoint scratch(edit_);
        keys_ += ExportKey(edit_, rows.suffix(), sink) ? 1 : 0;
      }
    }
  }

  // Of the latest walk, so far.
  uint64_t keys() const { return keys_; }
  uint64_t libraries() const { return libraries_; }

  std::optional<uint64_t> ExpectedKeys() const {
    if (only_.match) return std::nullopt;
    uint64_t total = 0;
    for (int db = 0; db < store::kDatabases; ++db) {
      if (only_.db.value_or(db) == db) total += snapshot_->keyspaces()[db].keys;
    }
    return total;
  }

 private:
  const KeySelection& only_;
  const std::shared_ptr<const store::Snapshot> snapshot_;
  Edit edit_;
  uint64_t keys_ = 0;
  uint64_t libraries_ = 0;
};

bool BearsOnRdbVersion(const store::Header& header) {
  return header.type == store::Type::kStream || header.field_deadline != 0;
}

DumpSummary Write(store::Store& store, const DumpOptions& options, const Output::Target& target) {
  Exporter exporter(store, options.only);
  DumpSummary summary;
  Output out([&](std::string_view bytes) {
    target(bytes);
    summary.bytes += bytes.size();
    if (options.progress) options.progress(exporter.keys(), exporter.ExpectedKeys());
  });
  rdb::Survey survey;
  std::unique_ptr<FileWriter> writer;
  switch (options.format) {
    case DumpFormat::kScoria:
      summary.format = "scoria dump";
      writer = native::NewWriter(out);
      break;
    case DumpFormat::kRdb:
      exporter.Walk(survey, BearsOnRdbVersion);
      summary.format = Cat("RDB version ", survey.version());
      writer = std::make_unique<rdb::Writer>(out, survey, rdb::Writer::Form::kFile);
      break;
    case DumpFormat::kResp:
      summary.format = "commands";
      writer = aof::NewWriter(out);
      break;
    case DumpFormat::kJsonLines:
      summary.format = "JSON Lines";
      writer = jsonl::NewWriter(out);
      break;
  }
  exporter.Walk(*writer);
  writer->Finish();
  summary.keys = exporter.keys();
  summary.libraries = exporter.libraries();
  return summary;
}

}  // namespace

absl::Status CheckSelection(const KeySelection& only) {
  if (!only.db || (*only.db >= 0 && *only.db < store::kDatabases)) return absl::OkStatus();
  return absl::InvalidArgumentError(
      Cat("there is no database ", *only.db, ": they are 0 to ", store::kDatabases - 1));
}

absl::StatusOr<DumpSummary> WriteDump(store::Store& store, const DumpOptions& options,
                                      const Output::Target& target) {
  SCORIA_RETURN_IF_ERROR(CheckSelection(options.only));
  try {
    return Write(store, options, target);
  } catch (const Fault& fault) {
    return fault.status();
  }
}

void ExportAll(store::Store& store, const KeySelection& only, Sink& sink) {
  Exporter(store, only).Walk(sink);
}

}  // namespace scoria::dump
