#include "store/disk.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>

#include "util/file.h"

namespace scoria::store {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

IOStatus ToIoStatus(const absl::Status& status) {
  const std::string message(status.message());
  return absl::IsNotFound(status) ? IOStatus::PathNotFound(message) : IOStatus::IOError(message);
}

class TableFile : public rocksdb::FSRandomAccessFile {
 public:
  TableFile(File file, std::string name) : file_(std::move(file)), name_(std::move(name)) {}

  IOStatus Read(uint64_t offset, size_t size, const IOOptions& /*options*/, rocksdb::Slice* result,
                char* scratch, IODebugContext* /*debug*/) const override {
    *result = {};
    const int flags = DiskWaits::allowed() ? 0 : RWF_NOWAIT;
    size_t filled = 0;
    while (filled < size) {
      const iovec rest{scratch + filled, size - filled};
      const ssize_t got = TEMP_FAILURE_RETRY(
          preadv2(file_.descriptor(), &rest, 1, static_cast<off_t>(offset + filled), flags));
      // Whatever went wrong without waiting, a thread that may wait finds out again.
      if (got <= 0 && flags != 0) return IOStatus::Busy();
      if (got < 0) return ToIoStatus(SystemError("read", name_));
      if (got == 0) break;
      filled += got;
    }
    *result = {scratch, filled};
    return IOStatus::OK();
  }

  IOStatus Prefetch(uint64_t offset, size_t size, const IOOptions& /*options*/,
                    IODebugContext* /*debug*/) override {
    Advise(offset, size, POSIX_FADV_WILLNEED);
    return IOStatus::OK();
  }

  void Hint(AccessPattern pattern) override {
    Advise(0, 0, pattern == kRandom ? POSIX_FADV_RANDOM : POSIX_FADV_NORMAL);
  }

 private:
  void Advise(uint64_t offset, size_t size, int advice) const {
    posix_fadvise(file_.descriptor(), static_cast<off_t>(offset), static_cast<off_t>(size), advice);
  }

  File file_;
  std::string name_;
};

class Disk : public rocksdb::FileSystemWrapper {
 public:
  Disk() : FileSystemWrapper(FileSystem::Default()) {}

  const char* Name() const override { return "scoria.Disk"; }

  IOStatus NewRandomAccessFile(const std::string& name, const rocksdb::FileOptions& /*options*/,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* result,
                               IODebugContext* /*debug*/) override {
    if (!DiskWaits::allowed()) return IOStatus::Busy();
    absl::StatusOr<File> file = File::Open(name, O_RDONLY);
    if (!file.ok()) return ToIoStatus(file.status());
    *result = std::make_unique<TableFile>(*std::move(file), name);
    return IOStatus::OK();
  }
};

}  // namespace

std::shared_ptr<rocksdb::FileSystem> DiskFileSystem() { return std::make_shared<Disk>(); }

}  // namespace scoria::store
