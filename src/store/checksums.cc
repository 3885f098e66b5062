#include <rocksdb/db.h>

#include "store/audit.h"
#include "store/engine.h"
#include "store/rocks_status.h"

namespace scoria::store {

absl::Status VerifyChecksums(Store& store) {
  const Rocks& rocks = *store.engine().rocks;
  SCORIA_ASSIGN_OR_RETURN(const Rocks::Pin pin, rocks.Pinned());
  rocksdb::ReadOptions options;
  options.fill_cache = false;
  SCORIA_RETURN_IF_ERROR(FromRocks(rocks.db().VerifyChecksum(options)));
  // That covers tables only. A blob is checked when it is read.
  for (size_t number = 0; number < kFamilyNames.size(); ++number) {
    rocksdb::ColumnFamilyHandle* const family = rocks.handle(static_cast<Family>(number));
    uint64_t blob_bytes = 0;
    rocks.db().GetIntProperty(family, rocksdb::DB::Properties::kLiveBlobFileSize, &blob_bytes);
    if (blob_bytes == 0) continue;
    const std::unique_ptr<rocksdb::Iterator> rows(rocks.db().NewIterator(options, family));
    for (rows->SeekToFirst(); rows->Valid();) rows->Next();
    SCORIA_RETURN_IF_ERROR(FromRocks(rows->status()));
  }
  return absl::OkStatus();
}

}  // namespace scoria::store
