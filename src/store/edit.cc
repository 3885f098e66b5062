#include "store/edit.h"

#include "store/engine.h"
#include "store/record.h"
#include "util/text.h"

namespace scoria::store {
namespace {

// About a millisecond, after which a command leaves its event loop.
constexpr size_t kQuickWork = 10'000;
// After this an edit that may wait stops holding up the keys that share its stripes.
constexpr size_t kStripedWork = 2'000;
// After this a read gives up its locks, which repays the write-back that the snapshot needs.
constexpr size_t kLockedReadWork = 100'000;
constexpr size_t kBytesPerWorkUnit = 512;
// What a read from RocksDB costs beyond one from the cache.
constexpr size_t kMissWork = 8;

void StageSystemRow(Staging& staging, SystemTable table, Id id, Blob value) {
  staging.Put({Family::kSystem, table, Big64(id).view()}, std::move(value), /*is_new=*/false);
}

absl::Status RetireAtOnce(Engine& engine, Id id) try {
  Staging retirement;
  StageSystemRow(retirement, kRetiredTable, id, Blob(kRetired));
  Tally tally;
  tally.retires = true;
  SCORIA_RETURN_IF_ERROR(engine.committer->Publish(retirement, tally).status());
  engine.AfterPublish(tally);
  return absl::OkStatus();
} catch (const std::bad_alloc&) {
  return {absl::StatusCode::kResourceExhausted, ""};
}

}  // namespace

Edit::Savepoint::Savepoint(Edit& edit)
    : edit_(edit),
      enclosing_(edit.staging_.Save()),
      tally_(edit.tally_),
      changes_(edit.changes_.size()),
      actions_(edit.actions_.size()),
      enclosing_first_id_(std::exchange(edit.first_spillable_, edit.new_owners_.size())),
      enclosing_spill_bytes_(std::exchange(edit.spill_bytes_, 0)),
      db_(edit.db_) {}

Edit::Savepoint::~Savepoint() {
  if (kept_) {
    edit_.staging_.Keep(enclosing_);
  } else {
    edit_.staging_.RollBack(enclosing_);
    edit_.tally_ = tally_;
    edit_.changes_.resize(changes_);
    edit_.actions_.resize(actions_);
    edit_.AbandonNewOwners(edit_.first_spillable_);
  }
  edit_.first_spillable_ = enclosing_first_id_;
  edit_.spill_bytes_ = enclosing_spill_bytes_;
  edit_.db_ = db_;
}

Edit::Edit(Store& store, const Scope& scope)
    : engine_(store.engine()),
      scope_(scope),
      held_(engine_.locks),
      snapshot_(scope.snapshot),
      db_(scope.db),
      work_limit_(scope.may_wait ? kStripedWork : kQuickWork) {
  if (snapshot_ != nullptr) {
    now_ = snapshot_->now();
    return;
  }
  if (scope.writes) RaiseIfError(engine_.Admit(scope.may_wait));
  if (!(scope.everything ? held_.LockEverything(scope.may_wait)
                         : held_.Lock(scope.keys, scope.may_wait))) {
    Raise(WouldBlock());
  }
  if (engine_.unreadable) Raise(engine_.committer->failure());
  if (scope.keys.size() > 2) Prefetch(Family::kKeys, KeyspaceOf(db_), scope.keys);
}

Edit::~Edit() {
  if (!new_owners_.empty()) AbandonNewOwners(0);
}

Ticket Edit::Seen() {
  if (snapshot_ != nullptr) return seen_;
  // With no keys of its own, an edit can have read any.
  return scope_.everything || scope_.keys.empty() ? engine_.committer->latest()
                                                  : held_.LastChange();
}

absl::StatusOr<Ticket> Edit::Commit() {
  if (interrupted_) return WouldBlock();
  Ticket ticket = 0;
  if (snapshot_ == nullptr && (!staging_.empty() || tally_.ChangesCatalog())) {
    const absl::StatusOr<Ticket> published = engine_.committer->Publish(staging_, tally_);
    // A read has its answer whether or not its tidying up can be written.
    if (!published.ok()) return scope_.writes ? published : Seen();
    ticket = *published;
    for (; !new_owners_.empty(); new_owners_.pop_back()) {
      if (new_owners_.back().spilled) --engine_.ids_spilled;
    }
    held_.RecordChange(ticket);
    engine_.AfterPublish(tally_);
  } else {
    ticket = Seen();
  }
  const bool changed = snapshot_ == nullptr && !changes_.empty();
  if (changed) engine_.hooks.observer->Published(changes_, ticket);
  for (const auto& action : actions_) action(ticket);
  held_.Release();
  if (changed) engine_.hooks.observer->Unlocked(changes_);
  return ticket;
}

Millis Edit::now() {
  if (now_ == 0) now_ = engine_.Now();
  return now_;
}

uint64_t Edit::hash_seed() const { return engine_.hash_seed; }

Blob Edit::Get(const RowKey& key) {
  const Blob* const staged = staging_.empty() ? nullptr : staging_.Find(key);
  Blob value = staged != nullptr ? *staged : Fetch(key);
  // Key records are few, and are all loaded when a read moves to a snapshot.
  if (key.family != Family::kKeys || !scope_.may_wait) Charge(1 + value.size() / kBytesPerWorkUnit);
  return value;
}

void Edit::Prefetch(Family family, Id owner, absl::Span<const std::string_view> suffixes) {
  if (snapshot_ != nullptr || FindNewOwner(owner) != nullptr) return;
  absl::InlinedVector<RowKey, 32> rows;
  for (const std::string_view suffix : suffixes.subspan(0, kMaxPrefetch)) {
    rows.push_back({family, owner, suffix});
  }
  engine_.cache.Prefetch(rows);
  for (const RowKey& key : rows) {
    if (engine_.cache.Peek(key)) continue;
    if (std::optional<Blob> value = engine_.rocks->TryGet(key)) {
      engine_.cache.Fill(key, *std::move(value));
    }
  }
}

Blob Edit::Fetch(const RowKey& key) {
  const NewOwner* const own = FindNewOwner(key.owner);
  if (own != nullptr && !own->spilled) return {};
  if (own == nullptr && snapshot_ != nullptr) {
    if (detached_records_ && key.family == Family::kKeys) {
      if (const Blob* const record = detached_records_->Find(key)) return *record;
    }
    return engine_.rocks->Get(key, {.snapshot = snapshot_->rows()});
  }
  if (std::optional<Blob> cached = engine_.cache.Find(key)) return *std::move(cached);
  work_ += kMissWork;
  Blob value = engine_.rocks->Get(key, {.may_wait = scope_.may_wait});
  engine_.cache.Fill(key, value);
  return value;
}

void Edit::Stage(const RowKey& key, Blob value, bool is_new) {
  const size_t bytes = key.suffix.size() + value.size();
  const NewOwner* const own = FindNewOwner(key.owner);
  const size_t before = staging_.bytes();
  staging_.Put(key, std::move(value), is_new || (own != nullptr && !own->spilled));
  if (own != nullptr && own >= new_owners_.data() + first_spillable_) {
    spill_bytes_ += std::max(staging_.bytes(), before) - before;
    if (spill_bytes_ > engine_.budget.spill) Spill();
  }
  if (staging_.bytes() > kMaxBytes) {
    Raise(absl::ResourceExhaustedError(
        Cat("one command or transaction may change at most ", kMaxBytes >> 20, " MB")));
  }
  Charge(2 + bytes / kBytesPerWorkUnit);
}

Edit::NewOwner* Edit::FindNewOwner(Id id) {
  if (new_owners_.empty()) return nullptr;
  const auto found = std::ranges::lower_bound(new_owners_, id, {}, &NewOwner::id);
  return found != new_owners_.end() && found->id == id ? &*found : nullptr;
}

Id Edit::NewId() {
  const Id id = engine_.committer->NewId();
  new_owners_.push_back({id});
  Put({Family::kSystem, kLiveTable, Big64(id).view()}, Blob(Varint(KeyspaceOf(db_)).view()));
  return id;
}

void Edit::Retire(Id id) {
  Put({Family::kSystem, kRetiredTable, Big64(id).view()}, Blob(kRetired));
  tally_.retires = true;
}

// No key names these rows yet, so publishing them shows nothing. If the edit never commits, their
// kBuilding marks get them retired.
void Edit::Spill() {
  if (!scope_.may_wait) Raise(WouldBlock());
  const absl::Span<NewOwner> owners = absl::MakeSpan(new_owners_).subspan(first_spillable_);
  Staging spilled;
  staging_.Extract(
      [&](const RowKey& key) {
        return key.owner >= owners.front().id && FindNewOwner(key.owner) != nullptr;
      },
      spilled);
  spill_bytes_ = 0;
  for (NewOwner& owner : owners) {
    if (std::exchange(owner.spilled, true)) continue;
    ++engine_.ids_spilled;
    StageSystemRow(spilled, kLiveTable, owner.id, Blob(Varint(0).view()));
    StageSystemRow(spilled, kRetiredTable, owner.id, Blob(kBuilding));
    if (staging_.Find({Family::kSystem, kRetiredTable, Big64(owner.id).view()}) == nullptr) {
      StageSystemRow(staging_, kRetiredTable, owner.id, Blob());
    }
  }
  RaiseIfError(engine_.Admit(/*may_wait=*/true));
  const absl::StatusOr<Ticket> ticket = engine_.committer->Publish(spilled, {});
  RaiseIfError(ticket.status());
  engine_.AfterPublish({});
  // A group is copied twice on its way to the log, so it is not left to grow.
  RaiseIfError(engine_.committer->Await(*ticket));
}

void Edit::AbandonNewOwners(size_t first) noexcept {
  for (; new_owners_.size() > first; new_owners_.pop_back()) {
    if (!new_owners_.back().spilled) continue;
    // If this fails, the next open finds the kBuilding mark.
    RetireAtOnce(engine_, new_owners_.back().id).IgnoreError();
    --engine_.ids_spilled;
  }
}

Id Edit::KeyspaceOf(int db) const {
  if (tally_.ids) return (*tally_.ids)[db];
  return snapshot_ != nullptr ? snapshot_->keyspaces()[db].id : engine_.committer->KeyspaceOf(db);
}

Keyspace Edit::Counts(int db) {
  Keyspaces keyspaces =
      snapshot_ != nullptr ? snapshot_->keyspaces() : engine_.committer->catalog().keyspaces;
  tally_.ApplyTo(keyspaces);
  return keyspaces[db];
}

void Edit::SetKeyspaces(int a, Id for_a, int b, Id for_b) {
  auto ids = std::make_shared<Tally::Ids>();
  for (int db = 0; db < kDatabases; ++db) (*ids)[db] = KeyspaceOf(db);
  (*ids)[a] = for_a;
  (*ids)[b] = for_b;
  tally_.ids = std::move(ids);
}

void Edit::Flush(int db) {
  const Keyspace old = Counts(db);
  Notify(db, {}, EventClass::kFlush, "flushdb");
  if (old.id != 0 && old.keys == 0) return;
  if (old.id != 0) Retire(old.id);
  // A keyspace is its own keyspace in the table of live ids.
  const Id id = engine_.committer->NewId();
  Put({Family::kSystem, kLiveTable, Big64(id).view()}, Blob(Varint(id).view()));
  SetKeyspaces(db, id, db, id);
}

void Edit::Swap(int a, int b) {
  if (a == b) return;
  SetKeyspaces(a, KeyspaceOf(b), b, KeyspaceOf(a));
  Notify(a, {}, EventClass::kSwap, "swapdb");
  Notify(b, {}, EventClass::kSwap, "swapdb");
}

void Edit::OnLongWork() {
  if (!scope_.may_wait) Raise(WouldBlock());
  held_.Narrow();
  if (work_ <= kLockedReadWork) {
    work_limit_ = kLockedReadWork;
    return;
  }
  Detach();
  work_limit_ = std::numeric_limits<size_t>::max();
}

bool Edit::Detach() {
  if (snapshot_ != nullptr) return true;
  if (scope_.writes || scope_.everything || scope_.keys.empty() || !scope_.may_wait) return false;
  // While the disk is failing nothing can be written back, and reads keep their locks.
  if (!engine_.committer->failure().ok()) return false;
  auto records = std::make_unique<Staging>();
  const Id keyspace = KeyspaceOf(scope_.db);
  for (const std::string_view key : scope_.keys) {
    const RowKey row{Family::kKeys, keyspace, key};
    Blob record = Fetch(row);
    const Id id = record ? DecodeRecord(record.view()).header.id : 0;
    if (id != 0 && !engine_.write_back->WriteOwner(id).ok()) return false;
    records->Put(row, std::move(record), /*is_new=*/false);
  }
  seen_ = held_.LastChange();
  detached_records_ = std::move(records);
  own_snapshot_ = std::make_unique<const Snapshot>(*engine_.rocks, engine_.snapshots, now(),
                                                   engine_.committer->catalog().keyspaces);
  snapshot_ = own_snapshot_.get();
  held_.Release();
  return true;
}

void Edit::Notify(int db, std::string_view key, EventClass kind, std::string_view event) {
  const Observer* const observer = engine_.hooks.observer;
  if (observer != nullptr && observer->interested()) {
    changes_.push_back({db, std::string(key), kind, event});
  }
}

}  // namespace scoria::store
