#include <rocksdb/db.h>
#include <rocksdb/utilities/checkpoint.h>

#include <cstdio>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "store/engine.h"
#include "store/rocks_status.h"
#include "util/text.h"

namespace scoria::store {

namespace fs = std::filesystem;

absl::Status Store::Backup(const fs::path& destination) {
  const fs::path path = destination.has_filename() ? destination : destination.parent_path();
  std::error_code ignored;
  if (fs::exists(path, ignored) &&
      !(fs::is_directory(path, ignored) && fs::is_empty(path, ignored))) {
    return absl::AlreadyExistsError(
        Cat(Quoted(path.native()), " exists: a backup needs a new or empty directory"));
  }
  std::string partial = Cat(path.native(), kPartialSuffix, "-XXXXXX");
  if (mkdtemp(partial.data()) == nullptr) return SystemError("create", path);
  const absl::Cleanup tidy = [&] { fs::remove_all(partial, ignored); };

  // The journal is part of RocksDB, so a checkpoint opens as the store would after a crash.
  SCORIA_RETURN_IF_ERROR(Sync());
  SCORIA_RETURN_IF_ERROR(engine_->write_back->Checkpoint());
  SCORIA_ASSIGN_OR_RETURN(const Rocks::Pin pin, engine_->rocks->Pinned());
  rocksdb::Checkpoint* created = nullptr;
  SCORIA_RETURN_IF_ERROR(FromRocks(rocksdb::Checkpoint::Create(&engine_->rocks->db(), &created)));
  const std::unique_ptr<rocksdb::Checkpoint> checkpoint(created);
  SCORIA_RETURN_IF_ERROR(FromRocks(checkpoint->CreateCheckpoint(Directory::DataFolder(partial))));
  SCORIA_RETURN_IF_ERROR(Directory::MarkComplete(partial));
  if (std::rename(partial.c_str(), path.c_str()) != 0) return SystemError("create", path);
  return SyncDirectory(path.parent_path());
}

}  // namespace scoria::store
