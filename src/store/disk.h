#pragma once

#include <rocksdb/file_system.h>

#include <memory>
#include <utility>

namespace scoria::store {

// While one lives that was given false, this thread reads table files only from the kernel's page
// cache. A read that finds nothing there starts the disk on it, and fails as Busy.
class DiskWaits {
 public:
  explicit DiskWaits(bool allowed) : outer_(std::exchange(allowed_, allowed)) {}
  DiskWaits(const DiskWaits&) = delete;
  DiskWaits& operator=(const DiskWaits&) = delete;
  ~DiskWaits() { allowed_ = outer_; }

  static bool allowed() { return allowed_; }

 private:
  static inline thread_local bool allowed_ = true;
  const bool outer_;
};

// The real file system, obeying DiskWaits.
std::shared_ptr<rocksdb::FileSystem> DiskFileSystem();

}  // namespace scoria::store
