#include "store/log_recovery.h"

#include <rocksdb/db.h>

#include <cstdlib>

#include "scoria/options.h"
#include "store/garbage.h"
#include "store/log_tails.h"
#include "store/rocks_open.h"

namespace scoria::store {
namespace {

namespace fs = std::filesystem;
using Mode = rocksdb::WALRecoveryMode;

// Opens RocksDB alone, and returns the number of the last commit group that it then has.
absl::StatusOr<uint64_t> Recover(const Directory& directory, Mode mode, bool read_only) {
  Garbage nothing;
  RocksOptions options = MakeRocksOptions(Budget(Options::kMinMemory), nothing);
  options.db.wal_recovery_mode = mode;
  for (auto& family : options.families) family.options.disable_auto_compactions = true;
  const std::string folder = Directory::DataFolder(directory.path());
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
  std::unique_ptr<rocksdb::DB> db;
  SCORIA_RETURN_IF_ERROR(OpenRocks(options, folder, read_only, handles, db));
  const std::vector<std::unique_ptr<rocksdb::ColumnFamilyHandle>> owned(handles.begin(),
                                                                        handles.end());
  const std::unique_ptr<rocksdb::Iterator> groups(
      db->NewIterator({}, handles[static_cast<size_t>(Family::kJournal)]));
  groups->SeekToLast();
  SCORIA_RETURN_IF_ERROR(FromRocks(groups->status()));
  std::string checkpoint;
  const rocksdb::Status read =
      db->Get({}, EncodeRowKey(kCheckpointRow.owner, kCheckpointRow.suffix), &checkpoint);
  SCORIA_RETURN_IF_ERROR(FromRocks(read));
  const Ticket trimmed = ByteReader(checkpoint).TakeBig64();
  if (!groups->Valid()) return trimmed;
  const RowKey last = DecodeRowKey(Family::kJournal, groups->key().ToStringView());
  return std::max(trimmed, ByteReader(last.suffix).TakeBig64());
}

}  // namespace

absl::StatusOr<std::optional<uint64_t>> GroupsBeyondDamage(const Directory& directory) {
  if (CheckLogTails(Directory::DataFolder(directory.path())).ok() &&
      Recover(directory, Mode::kTolerateCorruptedTailRecords, /*read_only=*/true).ok()) {
    return std::nullopt;
  }
  SCORIA_ASSIGN_OR_RETURN(const uint64_t kept,
                          Recover(directory, Mode::kPointInTimeRecovery, /*read_only=*/true));
  SCORIA_ASSIGN_OR_RETURN(const uint64_t last,
                          Recover(directory, Mode::kSkipAnyCorruptedRecords, /*read_only=*/true));
  return std::max(last, kept + 1) - kept;
}

absl::StatusOr<fs::path> CutLogAtDamage(const Directory& directory) {
  std::string copies = directory.path() / "damaged-logs-XXXXXX";
  if (mkdtemp(copies.data()) == nullptr) return SystemError("create", copies);
  try {
    for (const fs::path& file : fs::directory_iterator(Directory::DataFolder(directory.path()))) {
      if (file.extension() == ".log") fs::copy_file(file, copies / file.filename());
    }
  } catch (const fs::filesystem_error& error) {
    return absl::UnavailableError(error.what());
  }
  SCORIA_RETURN_IF_ERROR(
      Recover(directory, Mode::kPointInTimeRecovery, /*read_only=*/false).status());
  return copies;
}

}  // namespace scoria::store
