#pragma once

#include <filesystem>

#include "store/directory.h"

namespace scoria {

// Holds a database directory locked while its next contents are built in a folder inside it. Unless
// Commit() succeeds, the directory keeps what it had, and one that this created is removed. Methods
// raise a Fault when they fail.
class RestoreStage {
 public:
  explicit RestoreStage(const std::filesystem::path& dir);
  RestoreStage(const RestoreStage&) = delete;
  RestoreStage& operator=(const RestoreStage&) = delete;
  ~RestoreStage();

  bool has_database() const { return !directory_.creating(); }
  // A path at which the present database opens, although its directory is locked.
  std::filesystem::path Present() const;
  // Where to build the next database, and a place for another that is thrown away.
  std::filesystem::path next() const { return folder_ / "next"; }
  std::filesystem::path scratch() const { return folder_ / "scratch"; }

  // Puts the database at next() in place, atomically. It is synced, and all of them are closed.
  void Commit();

 private:
  const bool existed_;
  const store::Directory directory_;
  const std::filesystem::path folder_;
  bool committed_ = false;
};

}  // namespace scoria
