#pragma once

#include <filesystem>

#include "absl/status/statusor.h"
#include "util/file.h"

namespace scoria::store {

inline constexpr uint32_t kFormatVersion = 1;

// A database directory, checked and locked against other processes until this is destroyed.
class Directory {
 public:
  // Changes nothing in a directory that is in use, is not scoria's or has a newer format. With
  // `create`, a missing or empty directory becomes a database that is being created.
  static absl::StatusOr<Directory> Lock(const std::filesystem::path& path, bool create);

  // Writes the manifest that makes `path`, with its data folder complete, a database.
  static absl::Status MarkComplete(const std::filesystem::path& path);
  // Where RocksDB's files are.
  static std::filesystem::path DataFolder(const std::filesystem::path& path) {
    return path / "data";
  }

  static std::filesystem::path ManifestFile(const std::filesystem::path& path);
  // Where a restore builds the next data folder. Lock() removes what a killed one left.
  static std::filesystem::path StagingFolder(const std::filesystem::path& path) {
    return path / "staging";
  }

  const std::filesystem::path& path() const { return path_; }
  // Whether MarkComplete() had not been called when the directory was locked.
  bool creating() const { return creating_; }

 private:
  Directory() = default;

  std::filesystem::path path_;
  File lock_;
  bool creating_ = false;
};

}  // namespace scoria::store
