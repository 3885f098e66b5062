#include "store/directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "manifest.pb.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::store {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kManifestName = "SCORIA";
constexpr char kProduct[] = "scoria";
constexpr size_t kMaxManifestBytes = 4096;

absl::Status Refusal(const fs::path& path, std::string_view cause) {
  return absl::FailedPreconditionError(Cat(Quoted(path.native()), " ", cause));
}

absl::Status NoDatabase(const fs::path& path) {
  return absl::NotFoundError(Cat(Quoted(path.native()), " holds no database"));
}

absl::Status WriteManifest(const fs::path& path, bool creating) {
  proto::Manifest manifest;
  manifest.set_product(kProduct);
  manifest.set_format_version(kFormatVersion);
  manifest.set_creating(creating);
  return ReplaceFile(path / kManifestName, manifest.SerializeAsString());
}

// Creates `path` and its parents so that they survive power loss.
absl::Status CreateDurably(const fs::path& path) {
  std::error_code ignored;
  if (path.empty() || fs::exists(path, ignored)) return absl::OkStatus();
  SCORIA_RETURN_IF_ERROR(CreateDurably(path.parent_path()));
  if (mkdir(path.c_str(), 0750) != 0 && errno != EEXIST) return SystemError("create", path);
  return SyncDirectory(path.parent_path());
}

// A fresh file system, a server's configuration and an interrupted first manifest count as empty.
absl::Status RequireEmpty(const fs::path& path) {
  std::error_code error;
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.ends_with(".conf") || name.ends_with(".acl")) continue;
    if (name != "lost+found" && name != Cat(kManifestName, kPartialSuffix)) {
      return Refusal(path, Cat("is not a scoria database: it holds ", Quoted(name), " and no ",
                               kManifestName, " file"));
    }
  }
  return error ? Refusal(path, Cat("cannot be listed: ", error.message())) : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Directory> Directory::Lock(const fs::path& path, bool create) {
  if (create) SCORIA_RETURN_IF_ERROR(CreateDurably(path));
  Directory directory;
  SCORIA_ASSIGN_OR_RETURN(directory.lock_, File::Open(path, O_RDONLY | O_DIRECTORY));
  if (flock(directory.lock_.descriptor(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return SystemError("lock", path);
    return Refusal(path, "is in use: a server or another program has it open");
  }
  // The host program may change its working directory later.
  std::error_code error;
  directory.path_ = fs::absolute(path, error);
  if (error) return Refusal(path, error.message());

  const absl::StatusOr<File> file = File::Open(path / kManifestName, O_RDONLY);
  if (absl::IsNotFound(file.status())) {
    SCORIA_RETURN_IF_ERROR(RequireEmpty(path));
    if (!create) return NoDatabase(path);
    SCORIA_RETURN_IF_ERROR(WriteManifest(path, /*creating=*/true));
    directory.creating_ = true;
    return directory;
  }
  SCORIA_RETURN_IF_ERROR(file.status());
  SCORIA_ASSIGN_OR_RETURN(const std::string bytes, file->ReadAt(0, kMaxManifestBytes));
  proto::Manifest manifest;
  if (!manifest.ParseFromString(bytes) || manifest.product() != kProduct ||
      manifest.format_version() == 0) {
    return Refusal(path,
                   Cat("is not a scoria database, or its ", kManifestName, " file is damaged"));
  }
  if (manifest.format_version() > kFormatVersion) {
    return Refusal(path, Cat("has format ", manifest.format_version(),
                             ", which is newer than this scoria's format ", kFormatVersion));
  }
  if (manifest.creating() && !create) return NoDatabase(path);
  directory.creating_ = manifest.creating();
  fs::remove_all(StagingFolder(path), error);
  return directory;
}

fs::path Directory::ManifestFile(const fs::path& path) { return path / kManifestName; }

absl::Status Directory::MarkComplete(const fs::path& path) {
  return WriteManifest(path, /*creating=*/false);
}

}  // namespace scoria::store
