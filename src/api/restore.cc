#include "api/restore.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <istream>

#include "absl/strings/ascii.h"
#include "api/restore_replay.h"
#include "api/restore_stage.h"
#include "dump/command_file.h"
#include "dump/detect.h"
#include "dump/export.h"
#include "dump/json_lines.h"
#include "dump/native_format.h"
#include "dump/rdb_reader.h"
#include "scoria/keys.h"
#include "types/function_store.h"
#include "types/instance.h"
#include "types/run.h"
#include "util/text.h"

namespace scoria {
namespace {

namespace fs = std::filesystem;
using dump::BadInput;
using dump::Content;
using dump::Input;
using Existing = RestoreOptions::Existing;

// One file to load.
struct Part {
  std::string name;  // for messages
  std::optional<uint64_t> size;
  Input::Source read;
};

absl::Status Located(std::string_view name, const BadInput& bad, std::optional<uint64_t> reached) {
  const std::optional<uint64_t> offset = bad.offset ? bad.offset : reached;
  return absl::InvalidArgumentError(Cat(name, bad.line ? Cat(", line ", *bad.line) : "",
                                        offset ? Cat(", at byte offset ", *offset) : "", ": ",
                                        bad.cause));
}

Part OpenPart(const fs::path& path) {
  const auto file = std::make_shared<File>(ValueOrRaise(File::Open(path, O_RDONLY)));
  std::error_code not_regular;
  const uint64_t size = fs::file_size(path, not_regular);
  return {Quoted(path.native()), not_regular ? std::nullopt : std::optional(size),
          [file, path](char* buffer, size_t room) -> size_t {
            const ssize_t got = TEMP_FAILURE_RETRY(read(file->descriptor(), buffer, room));
            if (got < 0) Raise(SystemError("read", path));
            return got;
          }};
}

// Empty if `path` is a single file.
fs::path FindManifest(const fs::path& path) {
  const auto is_manifest = [](const fs::path& file) {
    return file.extension() == ".manifest" && !file.filename().native().starts_with("temp-");
  };
  std::error_code error;
  if (!fs::is_directory(path, error)) return is_manifest(path) ? path : fs::path();
  std::vector<fs::path> found;
  for (fs::directory_iterator entry(path, error), end; entry != end; entry.increment(error)) {
    if (is_manifest(entry->path())) found.push_back(entry->path());
  }
  if (found.size() == 1) return found[0];
  Raise(absl::InvalidArgumentError(
      Cat(Quoted(path.native()), " is not an AOF directory: ",
          error ? error.message() : Cat("it has ", found.size(), " .manifest files, not one"))));
}

// What an RDB that was sent without a length ends with, as in `redis-cli --rdb -`.
bool AtTransferMark(Input& input) {
  constexpr size_t kMarkBytes = 40;
  const std::string_view rest = input.Peek(kMarkBytes + 1);
  return rest.size() == kMarkBytes && std::ranges::all_of(rest, absl::ascii_isxdigit);
}

class Restoration {
 public:
  Restoration(const RestoreOptions& options, std::vector<Part> parts, bool has_manifest,
              std::shared_ptr<rocksdb::FileSystem> file_system = {})
      : options_(options),
        file_system_(std::move(file_system)),
        parts_(std::move(parts)),
        has_manifest_(has_manifest),
        clock_(options.database.clock),
        omissions_(options) {}

  absl::StatusOr<RestoreSummary> Run(const fs::path& dir) {
    SCORIA_RETURN_IF_ERROR(dump::CheckSelection(options_.only));
    try {
      OpenInput(0);
      if (input_->AtEnd() && !has_manifest_) dump::Reject("the file is empty");
      summary_.format = FormatName();
      RestoreStage stage(dir);
      Build(stage);
      // This may be an empty database in JSON Lines, but also the output of a program that failed.
      const bool blank = !IsAof() && content_ == Content::kCommands && summary_.commands == 0;
      if (blank && options_.existing == Existing::kReplace) {
        dump::Reject("the file has no record, so --replace would only empty the database");
      }
      stage.Commit();
    } catch (const BadInput& bad) {
      return Located(parts_[part_].name, bad, input_->offset());
    }
    summary_.skipped = omissions_.count();
    return summary_;
  }

 private:
  bool IsAof() const { return has_manifest_ || content_ == Content::kAofPreamble; }

  std::string FormatName() const {
    if (IsAof()) return "AOF";
    if (content_ == Content::kNative) return "scoria dump";
    if (content_ == Content::kJsonLines) return "JSON Lines";
    return content_ == Content::kRdb ? "RDB" : "commands";
  }

  void OpenInput(size_t part) {
    part_ = part;
    std::optional<uint64_t> total = 0;
    for (const Part& each : parts_) total = total && each.size ? *total + *each.size : each.size;
    const auto read = [this, total](char* buffer, size_t room) {
      const size_t got = parts_[part_].read(buffer, room);
      summary_.bytes += got;
      if (options_.progress) options_.progress(summary_.bytes, total);
      return got;
    };
    input_.emplace(read, parts_[part].size);
    content_ = dump::Detect(*input_);
  }

  // `shares` of these are open at a time.
  std::unique_ptr<Instance> Open(const fs::path& path, size_t shares = 1) {
    const size_t memory = options_.database.memory;
    return ValueOrRaise(
        Instance::Open(path,
                       {.memory = std::max(memory / shares, std::min(memory, Options::kMinMemory)),
                        .fsync = Fsync::kEverySecond,
                        .clock = [this] { return clock_.Now(); },
                        .log = options_.database.log},
                       {.file_system = file_system_, .sweep = false}));
  }

  // Sets the summary's keys and libraries.
  void Count(Instance& instance) {
    summary_.keys = 0;
    Context context{.instance = &instance};
    for (; context.db < store::kDatabases; ++context.db) {
      summary_.keys += ValueOrRaise(Keys(context).DbSize());
    }
    Edit edit(instance.store(), {.everything = true});
    summary_.libraries = FunctionStore(edit).List().size();
  }

  // Returns whether the next database starts with the data of the present one.
  bool TakeOverData(const RestoreStage& stage) {
    if (!stage.has_database() || options_.existing == Existing::kReplace) return false;
    const std::unique_ptr<Instance> present = Open(stage.Present());
    Count(*present);
    if (summary_.keys == 0 && summary_.libraries == 0) return false;
    if (options_.existing == Existing::kRefuse) {
      Raise(absl::AlreadyExistsError(
          "the database is not empty: --merge adds to its data, and --replace drops that"));
    }
    RaiseIfError(present->store().Backup(stage.next()));
    return true;
  }

  void Build(const RestoreStage& stage) {
    const bool merging = TakeOverData(stage);
    const bool has_commands = IsAof() || content_ == Content::kCommands;
    // Commands may move data between keys, and an AOF assumes an empty start. So all are run apart,
    // and their outcome is what gets selected or merged.
    const bool apart = has_commands && (!dump::SelectsAll(options_.only) || (merging && IsAof()));
    const std::unique_ptr<Instance> next = Open(stage.next(), apart ? 2 : 1);
    if (apart) {
      const std::unique_ptr<Instance> scratch = Open(stage.scratch(), 2);
      LoadParts(*scratch, {}, /*hold_clock=*/true);
      dump::Importer importer(next->store(), {}, omissions_);
      dump::ExportAll(scratch->store(), options_.only, importer);
      importer.Commit();
    } else {
      LoadParts(*next, options_.only, /*hold_clock=*/has_commands && !merging);
    }
    RaiseIfError(next->store().Sync());
    RaiseIfError(next->store().Flush());
    Count(*next);
  }

  void LoadParts(Instance& instance, const KeySelection& only, bool hold_clock) {
    clock_.Hold(hold_clock);
    for (size_t part = 0; part < parts_.size(); ++part) {
      if (part != 0) OpenInput(part);
      LoadRecords(instance, only);
      if (content_ == Content::kRdb) {
        if (input_->AtEnd() || AtTransferMark(*input_)) continue;
        if (!dump::SelectsAll(only)) dump::Reject("bytes follow the end of the RDB");
      }
      Replay(instance);
    }
    clock_.Hold(false);
  }

  void LoadRecords(Instance& instance, const KeySelection& only) {
    dump::Importer importer(instance.store(), only, omissions_);
    switch (content_) {
      case Content::kNative:
        dump::native::ReadFile(*input_, importer);
        break;
      case Content::kRdb:
      case Content::kAofPreamble:
        dump::rdb::ReadFile(*input_, importer);
        break;
      case Content::kJsonLines:
        dump::jsonl::ReadFile(*input_, importer);
        break;
      case Content::kCommands:
        break;
    }
    importer.Commit();
  }

  // Runs the commands in the rest of the input.
  void Replay(Instance& instance) {
    const bool logged = has_manifest_ || content_ != Content::kCommands;
    Replayer replayer(instance, clock_, omissions_);
    const std::optional<uint64_t> cut = dump::aof::ReadFile(*input_, [&](Names words, bool typed) {
      if (typed && logged) dump::Reject("expected a command in RESP");
      replayer.Run(words, typed);
      ++summary_.commands;
    });
    if (cut) omissions_.CutTail(*cut, /*in_last_file=*/part_ + 1 == parts_.size());
  }

  const RestoreOptions& options_;
  const std::shared_ptr<rocksdb::FileSystem> file_system_;
  const std::vector<Part> parts_;
  const bool has_manifest_;
  LoadClock clock_;
  dump::Omissions omissions_;
  RestoreSummary summary_;
  // The part that is being read.
  size_t part_ = 0;
  std::optional<Input> input_;
  Content content_ = Content::kCommands;
};

}  // namespace

absl::StatusOr<RestoreSummary> Restore(const fs::path& dir, const fs::path& file,
                                       const RestoreOptions& options) {
  return RestoreWith(dir, file, options, nullptr);
}

absl::StatusOr<RestoreSummary> RestoreWith(const fs::path& dir, const fs::path& file,
                                           const RestoreOptions& options,
                                           std::shared_ptr<rocksdb::FileSystem> file_system) {
  fs::path manifest;
  try {
    manifest = FindManifest(file);
    std::vector<Part> parts;
    for (const fs::path& path :
         manifest.empty() ? std::vector{file} : dump::aof::ListAofFiles(manifest)) {
      parts.push_back(OpenPart(path));
    }
    return Restoration(options, std::move(parts), !manifest.empty(), std::move(file_system))
        .Run(dir);
  } catch (const BadInput& bad) {
    return Located(Quoted(manifest.native()), bad, std::nullopt);
  } catch (const Fault& fault) {
    return fault.status();
  }
}

absl::StatusOr<RestoreSummary> Restore(const fs::path& dir, std::istream& in,
                                       const RestoreOptions& options) {
  const auto read = [&](char* buffer, size_t room) -> size_t {
    in.read(buffer, static_cast<std::streamsize>(room));
    if (in.fail() && !in.eof()) Raise(absl::UnavailableError("cannot read the input"));
    return in.gcount();
  };
  try {
    return Restoration(options, {{"the input", std::nullopt, read}}, false).Run(dir);
  } catch (const Fault& fault) {
    return fault.status();
  }
}

}  // namespace scoria
