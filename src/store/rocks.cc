#include "store/rocks.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include "absl/container/inlined_vector.h"
#include "store/disk.h"
#include "store/log_tails.h"
#include "store/ordered_logs.h"
#include "store/rocks_open.h"

namespace scoria::store {
namespace {

// The deleted rows that a thread that may not wait steps over in one move: a millisecond's worth.
constexpr uint64_t kMaxQuickSkips = 8192;

// More than opening needs to write, apart from what it finds in the log.
constexpr size_t kProbeBytes = size_t{4} << 20;

class Listener : public rocksdb::EventListener {
 public:
  Listener(std::atomic<int>& stalled, std::function<void(const absl::Status&)> on_error)
      : stalled_(stalled), on_error_(std::move(on_error)) {}

  void OnStallConditionsChanged(const rocksdb::WriteStallInfo& info) override {
    constexpr auto kNormal = rocksdb::WriteStallCondition::kNormal;
    stalled_ += int{info.condition.cur != kNormal} - int{info.condition.prev != kNormal};
  }

  void OnBackgroundError(rocksdb::BackgroundErrorReason /*reason*/,
                         rocksdb::Status* error) override {
    on_error_(FromRocks(*error));
  }

  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* auto_recovery) override {
    *auto_recovery = false;
  }

 private:
  std::atomic<int>& stalled_;
  const std::function<void(const absl::Status&)> on_error_;
};

// A row's key as RocksDB has it, on the stack if it is short.
class StoredKey {
 public:
  StoredKey(Id owner, std::string_view suffix) {
    const Big64 front(owner);
    bytes_.assign(front.view().begin(), front.view().end());
    bytes_.insert(bytes_.end(), suffix.begin(), suffix.end());
  }
  rocksdb::Slice slice() const { return {bytes_.data(), bytes_.size()}; }

 private:
  absl::InlinedVector<char, 120> bytes_;
};

rocksdb::ReadOptions ToReadOptions(ReadMode mode) {
  rocksdb::ReadOptions options;
  options.snapshot = mode.snapshot;
  options.ignore_range_deletions = true;
  // Reads on a snapshot are long ones, which would push the hot blocks out.
  options.fill_cache = mode.snapshot == nullptr;
  if (!mode.may_wait) options.max_skippable_internal_keys = kMaxQuickSkips;
  return options;
}

void RaiseIfFailed(const rocksdb::Status& status) {
  if (!status.ok())
    Raise(status.IsIncomplete() || status.IsBusy() ? WouldBlock() : FromRocks(status));
}

}  // namespace

struct Rocks::Environment {
  explicit Environment(const Setup& setup)
      : folder(setup.folder),
        env(rocksdb::NewCompositeEnv(WithOrderedLogs(
            setup.file_system ? setup.file_system : DiskFileSystem(), log_failure))),
        options(MakeRocksOptions(Budget(setup.options.memory), setup.garbage)) {}

  // The outcome of a call that may have used the log.
  absl::Status Outcome(const rocksdb::Status& status) const {
    return FromRocks(status.ok() ? rocksdb::Status(log_failure.Get()) : status);
  }

  // Each opening starts a log, and RocksDB keeps them all until something is written.
  void DeleteEmptyLogs() const {
    std::vector<rocksdb::Env::FileAttributes> files;
    env->GetChildrenFileAttributes(folder, &files).PermitUncheckedError();
    for (const auto& file : files) {
      if (file.size_bytes == 0 && file.name.ends_with(".log")) {
        env->DeleteFile(folder + "/" + file.name).PermitUncheckedError();
      }
    }
  }

  absl::Status Open(Rocks& rocks, bool read_only = false) const {
    return OpenRocks(options, folder, read_only, rocks.handles_, rocks.db_);
  }

  LogFailure log_failure;
  std::string folder;
  std::unique_ptr<rocksdb::Env> env;
  RocksOptions options;
};

absl::StatusOr<std::unique_ptr<Rocks>> Rocks::Open(const Setup& setup) {
  SCORIA_RETURN_IF_ERROR(CheckLogTails(setup.folder));
  std::unique_ptr<Rocks> rocks(new Rocks);
  rocks->environment_ = std::make_unique<Environment>(setup);
  rocksdb::DBOptions& options = rocks->environment_->options.db;
  options.env = rocks->environment_->env.get();
  options.create_if_missing = options.create_missing_column_families = setup.create;
  options.listeners.push_back(
      std::make_shared<Listener>(rocks->stalled_families_, setup.on_background_error));
  rocks->environment_->DeleteEmptyLogs();
  SCORIA_RETURN_IF_ERROR(rocks->environment_->Open(*rocks));
  options.create_if_missing = options.create_missing_column_families = false;
  return rocks;
}

Rocks::~Rocks() { Close(); }

void Rocks::Close() {
  if (!db_) return;
  // Compaction filters read through the handles.
  rocksdb::CancelAllBackgroundWork(db_.get(), /*wait=*/true);
  for (rocksdb::ColumnFamilyHandle* family : std::exchange(handles_, {})) {
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
  db_.reset();
  stalled_families_ = 0;
}

bool Rocks::DiskWorks() const {
  rocksdb::Env* const env = environment_->env.get();
  const std::string probe = environment_->folder + "/probe";
  const bool works =
      rocksdb::WriteStringToFile(env, std::string(kProbeBytes, 'x'), probe, /*should_sync=*/true)
          .ok();
  env->DeleteFile(probe).PermitUncheckedError();
  return works;
}

absl::Status Rocks::Reopen() {
  const std::unique_lock lock(reopening_);
  Close();
  environment_->log_failure.Clear();
  absl::Status status = environment_->Open(*this);
  if (!status.ok()) environment_->Open(*this, /*read_only=*/true).IgnoreError();
  return status;
}

absl::StatusOr<Rocks::Pin> Rocks::Pinned() const {
  Pin pin(reopening_);
  if (!db_) return absl::UnavailableError("the database could not be opened again after an error");
  return pin;
}

rocksdb::Status Rocks::Read(const RowKey& key, ReadMode mode, Blob& value) const {
  rocksdb::ReadOptions options = ToReadOptions(mode);
  options.fill_cache = true;  // or every read would fetch its index and filter blocks again
  rocksdb::PinnableSlice bytes;
  const DiskWaits waits(mode.may_wait);
  rocksdb::Status status =
      db_->Get(options, handle(key.family), StoredKey(key.owner, key.suffix).slice(), &bytes);
  if (status.ok()) value = Blob(bytes.ToStringView());
  return status.IsNotFound() ? rocksdb::Status::OK() : status;
}

Blob Rocks::Get(const RowKey& key, ReadMode mode) const {
  Blob value;
  RaiseIfFailed(Read(key, mode, value));
  return value;
}

std::optional<Blob> Rocks::TryGet(const RowKey& key) const {
  const Pin pin(reopening_, std::try_to_lock);
  Blob value;
  if (!pin || !db_ || !Read(key, {.may_wait = false}, value).ok()) return std::nullopt;
  return value;
}

absl::Status Rocks::Write(const Batch& batch, Log log) {
  SCORIA_ASSIGN_OR_RETURN(const Pin pin, Pinned());
  rocksdb::WriteOptions options;
  options.disableWAL = log == Log::kNone;
  options.sync = log == Log::kSynced;
  return environment_->Outcome(db_->Write(options, batch.batch_.get()));
}

absl::Status Rocks::SyncLog() {
  SCORIA_ASSIGN_OR_RETURN(const Pin pin, Pinned());
  return environment_->Outcome(db_->SyncWAL());
}

const rocksdb::Snapshot* Rocks::TakeSnapshot() { return db_->GetSnapshot(); }

void Rocks::ReleaseSnapshot(const rocksdb::Snapshot* snapshot) { db_->ReleaseSnapshot(snapshot); }

absl::Status Rocks::FlushMemtables() {
  SCORIA_ASSIGN_OR_RETURN(const Pin pin, Pinned());
  rocksdb::FlushOptions options;
  options.allow_write_stall = true;
  return FromRocks(db_->Flush(options, handles_));
}

absl::Status Rocks::Compact(Family family, Id first, Id last) {
  SCORIA_ASSIGN_OR_RETURN(const Pin pin, Pinned());
  rocksdb::CompactRangeOptions options;
  options.exclusive_manual_compaction = false;
  options.bottommost_level_compaction = rocksdb::BottommostLevelCompaction::kForceOptimized;
  options.blob_garbage_collection_policy = rocksdb::BlobGarbageCollectionPolicy::kForce;
  options.blob_garbage_collection_age_cutoff = 1;
  options.canceled = &abandoned_;
  const StoredKey begin(first, {});
  const StoredKey end(last + 1, {});
  const rocksdb::Slice bounds[] = {begin.slice(), end.slice()};
  return FromRocks(db_->CompactRange(options, handle(family), &bounds[0], &bounds[1]));
}

absl::Status Rocks::DropFilesThrough(Family family, Id owner, std::string_view last_suffix) {
  SCORIA_ASSIGN_OR_RETURN(const Pin pin, Pinned());
  const StoredKey begin(owner, {});
  const StoredKey end(owner, last_suffix);
  const rocksdb::Slice bounds[] = {begin.slice(), end.slice()};
  return FromRocks(rocksdb::DeleteFilesInRange(db_.get(), handle(family), &bounds[0], &bounds[1]));
}

Id Rocks::LastOwner(Family family) const {
  const Pin pin = ValueOrRaise(Pinned());
  const std::unique_ptr<rocksdb::Iterator> rows(db_->NewIterator({}, handle(family)));
  rows->SeekToLast();
  RaiseIfFailed(rows->status());
  return rows->Valid() ? DecodeRowKey(family, rows->key().ToStringView()).owner : 0;
}

uint64_t Rocks::ApproximateBytes(Family family, Id first, Id last) const {
  const Pin pin = ValueOrRaise(Pinned());
  const StoredKey begin(first, {});
  const StoredKey end(last + 1, {});
  const rocksdb::Range range(begin.slice(), end.slice());
  uint64_t in_tables = 0;
  RaiseIfFailed(db_->GetApproximateSizes(rocksdb::SizeApproximationOptions(), handle(family),
                                         &range, 1, &in_tables));
  uint64_t rows = 0;
  uint64_t in_memtables = 0;
  db_->GetApproximateMemTableStats(handle(family), range, &rows, &in_memtables);
  // RocksDB has no such figure for blob files, so they are shared out like the tables.
  uint64_t tables = 0;
  uint64_t blobs = 0;
  if (in_tables != 0) {
    db_->GetIntProperty(handle(family), rocksdb::DB::Properties::kLiveSstFilesSize, &tables);
    db_->GetIntProperty(handle(family), rocksdb::DB::Properties::kLiveBlobFileSize, &blobs);
  }
  return in_memtables + in_tables * (1 + blobs / std::max<uint64_t>(tables, 1));
}

Rocks::Batch::Batch(const Rocks& rocks)
    : rocks_(rocks), batch_(std::make_unique<rocksdb::WriteBatch>()) {}

Rocks::Batch::~Batch() = default;

void Rocks::Batch::Put(const RowKey& key, std::string_view value) {
  RaiseIfFailed(
      batch_->Put(rocks_.handle(key.family), StoredKey(key.owner, key.suffix).slice(), value));
}

void Rocks::Batch::Delete(const RowKey& key) {
  RaiseIfFailed(
      batch_->Delete(rocks_.handle(key.family), StoredKey(key.owner, key.suffix).slice()));
}

size_t Rocks::Batch::bytes() const { return batch_->GetDataSize(); }

void Rocks::Batch::Clear() {
  constexpr size_t kMaxKeptBytes = size_t{4} << 20;
  if (bytes() > kMaxKeptBytes) {
    batch_ = std::make_unique<rocksdb::WriteBatch>();
  } else {
    batch_->Clear();
  }
}

struct Rocks::Iterator::State {
  State(const Range& range, bool may_wait)
      : from(range.owner, range.from),
        to(range.to ? StoredKey(range.owner, *range.to) : StoredKey(range.owner + 1, {})),
        reverse(range.reverse),
        may_wait(may_wait) {}

  const StoredKey from;
  const StoredKey to;
  const rocksdb::Slice lower = from.slice();
  const rocksdb::Slice upper = to.slice();
  const bool reverse;
  const bool may_wait;
  std::unique_ptr<rocksdb::Iterator> rows;
};

Rocks::Iterator::Iterator(const Rocks& rocks, const Range& range, ReadMode mode)
    : state_(std::make_unique<State>(range, mode.may_wait)) {
  const DiskWaits waits(mode.may_wait);
  rocksdb::ReadOptions options = ToReadOptions(mode);
  options.iterate_lower_bound = &state_->lower;
  options.iterate_upper_bound = &state_->upper;
  state_->rows.reset(rocks.db_->NewIterator(options, rocks.handle(range.family)));
  if (range.reverse) {
    state_->rows->SeekToLast();
  } else {
    state_->rows->Seek(state_->lower);
  }
  Settle();
}

Rocks::Iterator::~Iterator() = default;

std::string_view Rocks::Iterator::value() const { return state_->rows->value().ToStringView(); }

void Rocks::Iterator::Next() {
  const DiskWaits waits(state_->may_wait);
  if (state_->reverse) {
    state_->rows->Prev();
  } else {
    state_->rows->Next();
  }
  Settle();
}

void Rocks::Iterator::Settle() {
  valid_ = state_->rows->Valid();
  if (valid_) {
    suffix_ = state_->rows->key().ToStringView().substr(Big64::kSize);
  } else {
    RaiseIfFailed(state_->rows->status());
  }
}

}  // namespace scoria::store
