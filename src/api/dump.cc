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
  SCORIA_ASSIGN_OR_RETURN(File out, File::Open(partial, O_WRONLY | O_CREAT | O_EXCL));
  const absl::Cleanup tidy = [&] { unlink(partial.c_str()); };
  SCORIA_ASSIGN_OR_RETURN(DumpSummary summary, DumpTo(db, out, options));
  SCORIA_RETURN_IF_ERROR(out.Sync());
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
