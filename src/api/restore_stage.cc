#include "api/restore_stage.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "util/status.h"

namespace scoria {
namespace {

namespace fs = std::filesystem;
using store::Directory;

void MakeFolder(const fs::path& path) {
  if (mkdir(path.c_str(), 0750) != 0) Raise(SystemError("create", path));
}

}  // namespace

RestoreStage::RestoreStage(const fs::path& dir)
    : existed_(access(dir.c_str(), F_OK) == 0),
      directory_(ValueOrRaise(Directory::Lock(dir, /*create=*/true))),
      folder_(Directory::StagingFolder(directory_.path())) {
  MakeFolder(folder_);
}

RestoreStage::~RestoreStage() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  if (committed_ || has_database()) return;
  fs::remove_all(Directory::DataFolder(directory_.path()), ignored);
  fs::remove(Directory::ManifestFile(directory_.path()), ignored);
  if (!existed_) fs::remove(directory_.path(), ignored);
}

fs::path RestoreStage::Present() const {
  fs::path alias = folder_ / "present";
  MakeFolder(alias);
  for (const auto part : {Directory::DataFolder, Directory::ManifestFile}) {
    if (symlink(part(directory_.path()).c_str(), part(alias).c_str()) != 0) {
      Raise(SystemError("create", part(alias)));
    }
  }
  return alias;
}

void RestoreStage::Commit() {
  const fs::path from = Directory::DataFolder(next());
  const fs::path to = Directory::DataFolder(directory_.path());
  const unsigned how = access(to.c_str(), F_OK) == 0 ? RENAME_EXCHANGE : 0;
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), how) != 0) {
    Raise(SystemError("replace", to));
  }
  RaiseIfError(SyncDirectory(next()));
  RaiseIfError(SyncDirectory(directory_.path()));
  if (!has_database()) RaiseIfError(Directory::MarkComplete(directory_.path()));
  committed_ = true;
}

}  // namespace scoria
