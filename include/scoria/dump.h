#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "scoria/options.h"

// Moving whole databases to and from files. Both directions stream, so memory does not grow with
// the file or with a collection. docs/migrating.md is the guide.
namespace scoria {

class Db;

enum class DumpFormat {
  // Compressed, checksummed and lossless.
  kScoria,
  // For Redis: the oldest RDB version that holds the data.
  kRdb,
  // Commands for `redis-cli --pipe`. Loses when a stream's consumers were last seen.
  kResp,
  // One JSON object on each line. Lossless.
  kJsonLines,
};

// Which keys take part. If either field is set, function libraries do not.
struct KeySelection {
  std::optional<int> db = {};
  // A glob pattern, as in KEYS.
  std::optional<std::string> match = {};
};

// Called often, on the calling thread, with the work done and the whole of it, if that is known. A
// dump counts keys, and a restore the bytes that it has read.
using ProgressCallback = std::function<void(uint64_t done, std::optional<uint64_t> total)>;

struct DumpOptions {
  DumpFormat format = DumpFormat::kScoria;
  KeySelection only = {};
  ProgressCallback progress = {};
};

struct DumpSummary {
  // For people, such as "RDB version 9".
  std::string format;
  uint64_t keys = 0;
  uint64_t libraries = 0;
  uint64_t bytes = 0;
};

// Writes all numbered databases of `db`'s directory from one snapshot, while other threads go on
// writing. The file replaces any other of its name, and only once it is complete and synced.
absl::StatusOr<DumpSummary> Dump(Db& db, const std::filesystem::path& file,
                                 const DumpOptions& options = {});
absl::StatusOr<DumpSummary> Dump(Db& db, std::ostream& out, const DumpOptions& options = {});

struct RestoreOptions {
  // What to do if the directory holds data.
  enum class Existing {
    // Fail with AlreadyExists.
    kRefuse,
    // Keep it, except for keys and libraries that the file has too. The commands of a command file
    // run on it.
    kMerge,
    // Drop all of it, in every numbered database.
    kReplace,
  };

  Existing existing = Existing::kRefuse;
  KeySelection only = {};
  // Leave out data that scoria cannot hold, instead of failing with FailedPrecondition.
  bool skip_unsupported = false;
  // Leave out a last command or transaction that is incomplete, as Redis does after a crash.
  bool skip_cut_tail = false;
  // Receives one line for each thing that those two leave out.
  std::function<void(std::string_view)> on_skipped = {};
  ProgressCallback progress = {};
  // Only the memory budget, the clock and the log are used.
  Options database = {};
};

struct RestoreSummary {
  // For people, such as "AOF".
  std::string format;
  // In the directory afterwards.
  uint64_t keys = 0;
  uint64_t libraries = 0;
  uint64_t bytes = 0;
  uint64_t commands = 0;
  uint64_t skipped = 0;
};

// Loads `file` into the database directory `dir`, which is created if need be and may not be open.
// The content tells the format: any DumpFormat, an AOF file or directory, or typed commands. Keys
// that have expired are dropped. All or nothing: after a failure or a crash `dir` holds what it did
// before. Bad input is InvalidArgument, with its offset and cause.
absl::StatusOr<RestoreSummary> Restore(const std::filesystem::path& dir,
                                       const std::filesystem::path& file,
                                       const RestoreOptions& options = {});
absl::StatusOr<RestoreSummary> Restore(const std::filesystem::path& dir, std::istream& in,
                                       const RestoreOptions& options = {});

}  // namespace scoria
