#include "store/ordered_logs.h"

#include <mutex>

namespace scoria::store {
namespace {

using rocksdb::FSWritableFile;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// Shared between RocksDB's handle on a log and the file system, which syncs it from outside.
struct OpenLog {
  std::mutex mutex;
  std::unique_ptr<FSWritableFile> file;
  bool closed = false;
};

class LogFile : public rocksdb::FSWritableFileWrapper {
 public:
  explicit LogFile(std::shared_ptr<OpenLog> log)
      : FSWritableFileWrapper(log->file.get()), log_(std::move(log)) {}

  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(log_->mutex);
    log_->closed = true;
    return log_->file->Close(options, debug);
  }

 private:
  std::shared_ptr<OpenLog> log_;
};

class OrderedLogs : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  const char* Name() const override { return "scoria.OrderedLogs"; }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<FSWritableFile>* result,
                           IODebugContext* debug) override {
    if (!name.ends_with(".log")) return target()->NewWritableFile(name, options, result, debug);

    const std::lock_guard lock(mutex_);
    // A log that fails to sync is not tried again: recovery replaces it with flushed tables.
    if (const std::shared_ptr<OpenLog> previous = std::exchange(latest_, {}).lock()) {
      const std::lock_guard log_lock(previous->mutex);
      IOStatus synced = previous->closed ? IOStatus::OK() : previous->file->Sync({}, debug);
      if (!synced.ok()) return synced;
    }
    auto log = std::make_shared<OpenLog>();
    IOStatus created = target()->NewWritableFile(name, options, &log->file, debug);
    if (!created.ok()) return created;
    latest_ = log;
    *result = std::make_unique<LogFile>(std::move(log));
    return created;
  }

 private:
  std::mutex mutex_;
  std::weak_ptr<OpenLog> latest_;
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> WithOrderedLogs(
    const std::shared_ptr<rocksdb::FileSystem>& base) {
  return std::make_shared<OrderedLogs>(base);
}

}  // namespace scoria::store
