#include "scoria/dump.h"

#include <fcntl.h>
#include <unistd.h>

#include <ostream>

#include "absl/cleanup/cleanup.h"
#include "api/state.h"
#include "dump/export.h"
#include "util/file.h"
#include "util/random.h"
#include "util/text.h"

namespace scoria {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<DumpSummary> DumpTo(Db& db, File& file, const DumpOptions& options) {
  return dump::WriteDump(db.state().instance->store(), options,
                         [&](std::string_view bytes) { RaiseIfError(file.Append(bytes)); });
}

std::string LinkTo(const File& file) { return Cat("/proc/self/fd/", file.descriptor()); }

}  // namespace

absl::StatusOr<DumpSummary> Dump(Db& db, const fs::path& file, const DumpOptions& options) {
  std::error_code error;
  if (fs::exists(file, error) && !fs::is_regular_file(file, error)) {
    // A pipe or a device, which a rename would replace.
    SCORIA_ASSIGN_OR_RETURN(File special, File::Open(file, O_WRONLY));
    return DumpTo(db, special, options);
  }
  // A symbolic link is written through.
  const fs::path path = fs::exists(file, error) ? fs::canonical(file, error) : file;
  const std::string partial = Cat(path.native(), kPartialSuffix, "-", absl::Hex(RandomBits()));
  // A file without a name vanishes if the process is killed. NFS, for one, has no such files.
  absl::StatusOr<File> out =
      File::Open(path.has_parent_path() ? path.parent_path() : ".", O_WRONLY | O_TMPFILE);
  if (absl::IsNotFound(out.status())) return out.status();
  const bool unnamed = out.ok() && fs::exists(LinkTo(*out), error);
  if (!unnamed) out = File::Open(partial, O_WRONLY | O_CREAT | O_EXCL);
  SCORIA_RETURN_IF_ERROR(out.status());
  const absl::Cleanup tidy = [&] { unlink(partial.c_str()); };
  SCORIA_ASSIGN_OR_RETURN(DumpSummary summary, DumpTo(db, *out, options));
  SCORIA_RETURN_IF_ERROR(out->Sync());
  // A link cannot replace a file, so it takes two steps.
  if (unnamed &&
      linkat(AT_FDCWD, LinkTo(*out).c_str(), AT_FDCWD, partial.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    return SystemError("create", file);
  }
  if (rename(partial.c_str(), path.c_str()) != 0) return SystemError("create", file);
  SCORIA_RETURN_IF_ERROR(SyncDirectory(path.parent_path()));
  return summary;
}

absl::StatusOr<DumpSummary> Dump(Db& db, std::ostream& out, const DumpOptions& options) {
  return dump::WriteDump(db.state().instance->store(), options, [&](std::string_view bytes) {
    if (!out.write(bytes.data(), std::ssize(bytes)).flush()) {
      Raise(absl::UnavailableError("cannot write the dump to its stream"));
    }
  });
}

}  // namespace scoria
