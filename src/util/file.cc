#include "util/file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "util/status.h"
#include "util/text.h"

namespace scoria {

absl::Status SystemError(std::string_view action, const std::filesystem::path& path) {
  const int cause = errno;
  return {cause == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kUnavailable,
          Cat("cannot ", action, " ", Quoted(path.native()), ": ",
              std::generic_category().message(cause))};
}

absl::StatusOr<File> File::Open(const std::filesystem::path& path, int flags) {
  File file;
  file.path_ = path;
  file.descriptor_ = open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (!file) return SystemError("open", path);
  return file;
}

absl::StatusOr<File> File::Temporary(const std::filesystem::path& directory) {
  File file;
  file.path_ = directory / "spool-XXXXXX";
  file.descriptor_ = mkostemp(file.path_.data(), O_CLOEXEC);
  if (!file || unlink(file.path_.c_str()) != 0) return SystemError("create a file in", directory);
  return file;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::Status File::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor_, bytes.data(), bytes.size()));
    if (written < 0) return SystemError("write", path_);
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status File::WriteAt(uint64_t offset, std::string_view bytes) {
  if (lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) {
    return SystemError("seek in", path_);
  }
  return Append(bytes);
}

absl::StatusOr<std::string> File::ReadAt(uint64_t offset, size_t size) const {
  std::string bytes(size, '\0');
  size_t filled = 0;
  while (filled < size) {
    const ssize_t got = TEMP_FAILURE_RETRY(
        pread(descriptor_, &bytes[filled], size - filled, static_cast<off_t>(offset + filled)));
    if (got < 0) return SystemError("read", path_);
    if (got == 0) break;
    filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

absl::Status File::Sync() const {
  return fsync(descriptor_) == 0 ? absl::OkStatus() : SystemError("sync", path_);
}

absl::Status SyncDirectory(const std::filesystem::path& directory) {
  SCORIA_ASSIGN_OR_RETURN(const File file,
                          File::Open(directory.empty() ? "." : directory, O_RDONLY | O_DIRECTORY));
  return file.Sync();
}

absl::Status ReplaceFile(const std::filesystem::path& path, std::string_view contents) {
  const std::string partial = Cat(path.native(), kPartialSuffix);
  SCORIA_ASSIGN_OR_RETURN(File file, File::Open(partial, O_WRONLY | O_CREAT | O_TRUNC));
  SCORIA_RETURN_IF_ERROR(file.Append(contents));
  SCORIA_RETURN_IF_ERROR(file.Sync());
  if (rename(partial.c_str(), path.c_str()) != 0) return SystemError("replace", path);
  return SyncDirectory(path.parent_path());
}

}  // namespace scoria
