#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace scoria {

// An owned file descriptor. Every error names the path and the cause.
class File {
 public:
  File() = default;
  // `flags` are those of open(2).
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags);
  // A file in `directory` that has no name, and so vanishes with the process.
  static absl::StatusOr<File> Temporary(const std::filesystem::path& directory);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(path_, other.path_);
    return *this;
  }
  ~File();

  explicit operator bool() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }

  absl::Status Append(std::string_view bytes);
  absl::Status WriteAt(uint64_t offset, std::string_view bytes);
  // Fewer than `size` bytes only at the end of the file.
  absl::StatusOr<std::string> ReadAt(uint64_t offset, size_t size) const;
  absl::Status Sync() const;

 private:
  int descriptor_ = -1;
  std::string path_;
};

// The status for errno, as "cannot `action` `path`: cause".
absl::Status SystemError(std::string_view action, const std::filesystem::path& path);

// Makes a directory's entries survive power loss.
absl::Status SyncDirectory(const std::filesystem::path& directory);

// After a crash `path` holds either its old contents or all of `contents`.
absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view contents);

// What ReplaceFile() adds to the name while it writes.
inline constexpr std::string_view kPartialSuffix = ".partial";

}  // namespace scoria
