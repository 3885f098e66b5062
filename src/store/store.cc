#include "store/store.h"

#include "store/engine.h"
#include "store/log_recovery.h"
#include "util/text.h"

namespace scoria::store {

Store::Store() = default;

// Background threads reach the engine through this object until they have stopped.
Store::~Store() {
  if (engine_) engine_->Close();
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(const std::filesystem::path& path,
                                                   Options options, Hooks hooks) {
  if (options.memory < Options::kMinMemory) {
    return absl::InvalidArgumentError(Cat("a memory budget of ", options.memory,
                                          " bytes is too small: the least is ",
                                          Options::kMinMemory >> 20, "mb"));
  }
  SCORIA_ASSIGN_OR_RETURN(Directory directory, Directory::Lock(path, options.create_if_missing));
  std::unique_ptr<Store> store(new Store);
  store->engine_ =
      std::make_unique<Engine>(*store, std::move(directory), std::move(options), std::move(hooks));
  if (const absl::Status status = store->engine_->Open(); !status.ok()) {
    const std::string_view advice = absl::IsDataLoss(status) ? kDamageAdvice : "";
    return absl::Status(status.code(),
                        Cat("cannot open ", Quoted(path.native()), ": ", status.message(), advice));
  }
  return store;
}

const std::filesystem::path& Store::path() const { return engine_->directory.path(); }

Millis Store::Now() const { return engine_->Now(); }

Keyspaces Store::keyspaces() const { return engine_->committer->catalog().keyspaces; }

uint64_t Store::hash_seed() const { return engine_->hash_seed; }

Id Store::KeyspaceOf(int db) const { return engine_->committer->KeyspaceOf(db); }

Header Store::CachedHeader(Id keyspace, std::string_view key) const {
  const Blob record = engine_->cache.Peek({Family::kKeys, keyspace, key}).value_or(Blob());
  return record ? HeaderOf(record.view()).value_or(Header{}) : Header{};
}

void Store::Prefetch(absl::Span<const RowKey> rows, bool from_disk) {
  if (!from_disk) {
    engine_->cache.Prefetch(rows);
    return;
  }
  for (const RowKey& row : rows) {
    if (!engine_->cache.Peek(row)) engine_->rocks->TryGet(row);
  }
}

absl::Status Store::Await(Ticket ticket) { return engine_->committer->Await(ticket); }

bool Store::IsLogged(Ticket ticket) const { return engine_->committer->IsLogged(ticket); }

Ticket Store::LastLost() const { return engine_->committer->lost_through(); }

bool Store::AwaitIsQuick() const {
  return engine_->committer->fsync() != Fsync::kAlways && !engine_->rocks->stalled();
}

absl::Status Store::Sync() { return engine_->committer->Sync(); }

Fsync Store::fsync() const { return engine_->committer->fsync(); }

void Store::set_fsync(Fsync fsync) { engine_->committer->set_fsync(fsync); }

absl::StatusOr<std::shared_ptr<const Snapshot>> Store::TakeSnapshot() {
  // The first pass does the bulk of the work while writers still run.
  SCORIA_RETURN_IF_ERROR(engine_->write_back->WriteAll());
  KeyLocks::Held held(engine_->locks);
  held.LockEverything(/*may_wait=*/true);
  SCORIA_RETURN_IF_ERROR(engine_->write_back->WriteAll());
  return std::make_shared<const Snapshot>(*engine_->rocks, engine_->snapshots, Now(), keyspaces());
}

absl::Status Store::Flush() { return engine_->write_back->Checkpoint(); }

absl::Status Store::Compact() {
  try {
    engine_->sweeper.AdvanceHorizon();
    engine_->reclaimer.ReclaimAll();
  } catch (const Fault& fault) {
    return fault.status();
  }
  SCORIA_RETURN_IF_ERROR(Flush());
  const Id last = engine_->committer->catalog().next_id;
  for (size_t family = 0; family < kFamilyNames.size(); ++family) {
    SCORIA_RETURN_IF_ERROR(engine_->rocks->Compact(static_cast<Family>(family), 0, last));
  }
  return absl::OkStatus();
}

}  // namespace scoria::store
