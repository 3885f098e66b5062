#pragma once

#include <rocksdb/file_system.h>

#include <atomic>
#include <memory>
#include <mutex>

namespace scoria::store {

// The first error of a write-ahead log. RocksDB is not told of it, because a build with assertions
// aborts if anything then touches that log. Whoever wrote asks here instead.
class LogFailure {
 public:
  rocksdb::IOStatus Get() const;
  void Record(const rocksdb::IOStatus& status);
  // For when RocksDB is closed.
  void Clear() { failed_ = false; }

 private:
  mutable std::mutex mutex_;
  std::atomic<bool> failed_ = false;
  rocksdb::IOStatus status_;
};

// Wraps `base` so that a write-ahead log is synced before the next one is created. RocksDB alone
// lets power loss keep a later log and lose the tail of an earlier one: a hole in the history.
// After a `failure` nothing more is logged, and no log is created.
std::shared_ptr<rocksdb::FileSystem> WithOrderedLogs(
    const std::shared_ptr<rocksdb::FileSystem>& base, LogFailure& failure);

}  // namespace scoria::store
