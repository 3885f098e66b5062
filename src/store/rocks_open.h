#pragma once

#include <rocksdb/db.h>

#include "store/rocks_options.h"
#include "store/rocks_status.h"

namespace scoria::store {

// Opens the RocksDB in `folder`. A template, because old releases give a raw pointer and new ones a
// unique_ptr.
template <class Db>
absl::Status OpenRocks(const RocksOptions& options, const std::string& folder, bool read_only,
                       std::vector<rocksdb::ColumnFamilyHandle*>& handles,
                       std::unique_ptr<Db>& db) {
  constexpr bool kOwning = requires { Db::Open(rocksdb::Options(), folder, &db); };
  std::conditional_t<kOwning, std::unique_ptr<Db>, Db*> opened{};
  const rocksdb::Status status =
      read_only ? Db::OpenForReadOnly(options.db, folder, options.families, &handles, &opened)
                : Db::Open(options.db, folder, options.families, &handles, &opened);
  db = std::unique_ptr<Db>(std::move(opened));
  return FromRocks(status);
}

}  // namespace scoria::store
