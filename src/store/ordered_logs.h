#pragma once

#include <rocksdb/file_system.h>

#include <memory>

namespace scoria::store {

// Wraps `base` so that a write-ahead log is synced before the next one is created. RocksDB alone
// lets power loss keep a later log and lose the tail of an earlier one: a hole in the history.
std::shared_ptr<rocksdb::FileSystem> WithOrderedLogs(
    const std::shared_ptr<rocksdb::FileSystem>& base);

}  // namespace scoria::store
