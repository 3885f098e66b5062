#include "store/rocks.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/listener.h>

#include "absl/container/inlined_vector.h"
#include "store/disk.h"
#include "store/ordered_logs.h"
#include "store/rocks_options.h"
#include "store/rocks_status.h"

namespace scoria::store {
namespace {

// The deleted rows that a thread that may not wait steps over in one move: a millisecond's worth.
constexpr uint64_t kMaxQuickSkips = 8192;

class StallCounter : public rocksdb::EventListener {
 public:
  explicit StallCounter(std::atomic<int>& stalled) : stalled_(stalled) {}

  void OnStallConditionsChanged(const rocksdb::WriteStallInfo& info) override {
    constexpr auto kNormal = rocksdb::WriteStallCondition::kNormal;
    stalled_ += int{info.condition.cur != kNormal} - int{info.condition.prev != kNormal};
  }

 private:
  std::atomic<int>& stalled_;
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

// DB::Open gives a raw pointer in old releases and a unique_ptr in new ones.
template <class Db = rocksdb::DB>
rocksdb::Status OpenDb(const RocksOptions& options, const std::string& folder,
                       std::vector<rocksdb::ColumnFamilyHandle*>* handles,
                       std::unique_ptr<Db>& db) {
  if constexpr (requires { Db::Open(options.db, folder, options.families, handles, &db); }) {
    return Db::Open(options.db, folder, options.families, handles, &db);
  } else {
    Db* opened = nullptr;
    rocksdb::Status status = Db::Open(options.db, folder, options.families, handles, &opened);
    db.reset(opened);
    return status;
  }
}

}  // namespace

struct Rocks::Environment {
  std::unique_ptr<rocksdb::Env> env;
};

absl::StatusOr<std::unique_ptr<Rocks>> Rocks::Open(const Setup& setup) {
  std::unique_ptr<Rocks> rocks(new Rocks);
  rocks->environment_ = std::make_unique<Environment>(Environment{rocksdb::NewCompositeEnv(
      WithOrderedLogs(setup.file_system ? setup.file_system : DiskFileSystem()))});
  RocksOptions options = MakeRocksOptions(Budget(setup.options.memory), setup.garbage);
  options.db.env = rocks->environment_->env.get();
  options.db.create_if_missing = setup.create;
  options.db.create_missing_column_families = setup.create;
  options.db.listeners.push_back(std::make_shared<StallCounter>(rocks->stalled_families_));
  SCORIA_RETURN_IF_ERROR(FromRocks(OpenDb(options, setup.folder, &rocks->handles_, rocks->db_)));
  return rocks;
}

Rocks::~Rocks() {
  if (!db_) return;
  // Compaction filters read through the handles.
  rocksdb::CancelAllBackgroundWork(db_.get(), /*wait=*/true);
  for (rocksdb::ColumnFamilyHandle* family : handles_) {
    db_->DestroyColumnFamilyHandle(family).PermitUncheckedError();
  }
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
  Blob value;
  if (!Read(key, {.may_wait = false}, value).ok()) return std::nullopt;
  return value;
}

absl::Status Rocks::Write(const Batch& batch, Log log) {
  rocksdb::WriteOptions options;
  options.disableWAL = log == Log::kNone;
  options.sync = log == Log::kSynced;
  return FromRocks(db_->Write(options, batch.batch_.get()));
}

absl::Status Rocks::SyncLog() { return FromRocks(db_->SyncWAL()); }

const rocksdb::Snapshot* Rocks::TakeSnapshot() { return db_->GetSnapshot(); }

void Rocks::ReleaseSnapshot(const rocksdb::Snapshot* snapshot) { db_->ReleaseSnapshot(snapshot); }

absl::Status Rocks::FlushMemtables() {
  rocksdb::FlushOptions options;
  options.allow_write_stall = true;
  return FromRocks(db_->Flush(options, handles_));
}

absl::Status Rocks::Compact(Family family, Id first, Id last) {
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
  const StoredKey begin(owner, {});
  const StoredKey end(owner, last_suffix);
  const rocksdb::Slice bounds[] = {begin.slice(), end.slice()};
  return FromRocks(rocksdb::DeleteFilesInRange(db_.get(), handle(family), &bounds[0], &bounds[1]));
}

uint64_t Rocks::ApproximateBytes(Family family, Id first, Id last) const {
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
