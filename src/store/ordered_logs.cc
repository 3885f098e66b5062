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
  LogFile(std::shared_ptr<OpenLog> log, LogFailure& failure)
      : FSWritableFileWrapper(log->file.get()), log_(std::move(log)), failure_(failure) {}

  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  IODebugContext* debug) override {
    return Quietly([&] { return log_->file->Append(data, options, debug); });
  }
  IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                  const rocksdb::DataVerificationInfo& /*info*/, IODebugContext* debug) override {
    return Append(data, options, debug);
  }
  IOStatus Flush(const IOOptions& options, IODebugContext* debug) override {
    return Quietly([&] { return log_->file->Flush(options, debug); });
  }
  IOStatus Sync(const IOOptions& options, IODebugContext* debug) override {
    return Quietly([&] { return log_->file->Sync(options, debug); });
  }
  IOStatus RangeSync(uint64_t offset, uint64_t size, const IOOptions& options,
                     IODebugContext* debug) override {
    return Quietly([&] { return log_->file->RangeSync(offset, size, options, debug); });
  }

  IOStatus Close(const IOOptions& options, IODebugContext* debug) override {
    const std::lock_guard lock(log_->mutex);
    log_->closed = true;
    return log_->file->Close(options, debug);
  }

 private:
  IOStatus Quietly(const auto& call) {
    if (failure_.Get().ok()) failure_.Record(call());
    return IOStatus::OK();
  }

  std::shared_ptr<OpenLog> log_;
  LogFailure& failure_;
};

class OrderedLogs : public rocksdb::FileSystemWrapper {
 public:
  OrderedLogs(const std::shared_ptr<FileSystem>& base, LogFailure& failure)
      : FileSystemWrapper(base), failure_(failure) {}

  const char* Name() const override { return "scoria.OrderedLogs"; }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<FSWritableFile>* result,
                           IODebugContext* debug) override {
    if (!name.ends_with(".log")) return target()->NewWritableFile(name, options, result, debug);

    const std::lock_guard lock(mutex_);
    if (const std::shared_ptr<OpenLog> previous = std::exchange(latest_, {}).lock()) {
      const std::lock_guard log_lock(previous->mutex);
      if (!previous->closed) failure_.Record(previous->file->Sync({}, debug));
    }
    if (IOStatus failed = failure_.Get(); !failed.ok()) return failed;
    auto log = std::make_shared<OpenLog>();
    IOStatus created = target()->NewWritableFile(name, options, &log->file, debug);
    if (!created.ok()) return created;
    latest_ = log;
    *result = std::make_unique<LogFile>(std::move(log), failure_);
    return created;
  }

 private:
  LogFailure& failure_;
  std::mutex mutex_;
  std::weak_ptr<OpenLog> latest_;
};

}  // namespace

IOStatus LogFailure::Get() const {
  if (!failed_) return IOStatus::OK();
  const std::lock_guard lock(mutex_);
  return status_;
}

void LogFailure::Record(const IOStatus& status) {
  if (status.ok()) return;
  const std::lock_guard lock(mutex_);
  if (!failed_) status_ = status;
  failed_ = true;
}

std::shared_ptr<rocksdb::FileSystem> WithOrderedLogs(
    const std::shared_ptr<rocksdb::FileSystem>& base, LogFailure& failure) {
  return std::make_shared<OrderedLogs>(base, failure);
}

}  // namespace scoria::store
