#include "store/committer.h"

#include "store/journal.h"
#include "util/text.h"

namespace scoria::store {
namespace {

// Smaller values are always logged whole.
constexpr size_t kMinPatchedBytes = 128;
constexpr size_t kMaxKeptGroupBytes = size_t{4} << 20;

absl::Status OutOfMemory() { return absl::ResourceExhaustedError("out of memory"); }

}  // namespace

Committer::Committer(Rocks& rocks, RowCache& cache, Backlog& backlog, Fsync fsync,
                     std::function<void(const absl::Status&)> on_failure)
    : rocks_(rocks),
      cache_(cache),
      backlog_(backlog),
      fsync_(fsync),
      on_failure_(std::move(on_failure)),
      batch_(rocks) {}

absl::StatusOr<Ticket> Committer::Publish(Staging& staging, const Tally& tally) {
  std::unique_lock lock(commit_lock_);
  if (!failure_.ok()) return failure_;
  try {
    AddToOpenGroup(staging);
  } catch (const std::bad_alloc&) {
    // Half of the edit is in the group, which must now never be logged.
    torn_ = true;
    latest_ = open_;
    lock.unlock();
    Fail(OutOfMemory());
    return OutOfMemory();
  }
  tally.ApplyTo(catalog_.keyspaces);
  if (tally.ids) ShareKeyspaceIds();
  catalog_.horizon = std::max(catalog_.horizon, tally.horizon);
  return latest_ = open_;
}

void Committer::AddToOpenGroup(Staging& staging) {
  const absl::Span<Staging::Row> rows = staging.rows();
  for (size_t at = 0; at < rows.size(); ++at) {
    if (at + kLookahead < rows.size()) cache_.PrefetchPlace(staging.KeyOf(rows[at + kLookahead]));
    Staging::Row& row = rows[at];
    RowCache::Replaced write =
        cache_.Write(staging.KeyOf(row), std::move(row.value), open_, row.is_new);
    backlog_.Add(write);
    if (const Blob& value = write.slot->value) {
      shrinkage_[static_cast<size_t>(row.family)] +=
          static_cast<int64_t>(write.old_value.size() - value.size());
    }
    if (write.old_ticket == open_) continue;
    const bool patchable = write.old_ticket > pass_start_ && !write.old_direct &&
                           write.old_value.size() >= kMinPatchedBytes;
    open_rows_.push_back({write.slot, patchable ? std::move(write.old_value) : Blob()});
  }
}

void Committer::ShareKeyspaceIds() {
  for (int db = 0; db < kDatabases; ++db) keyspace_ids_[db] = catalog_.keyspaces[db].id;
}

Ticket Committer::CloseGroup() {
  const std::lock_guard lock(commit_lock_);
  if (torn_) Raise(OutOfMemory());
  catalog_.next_id = next_id_;
  const bool catalog_changed = catalog_ != closed_.catalog;
  if (catalog_changed) closed_.catalog = catalog_;
  BeginGroup(group_, catalog_changed ? &catalog_ : nullptr);
  // Growing by doubling would take up to three times a large group's size.
  size_t most_bytes = group_.size();
  for (const GroupRow& row : open_rows_) most_bytes += row.slot->direct ? 0 : row.slot->charge();
  group_.reserve(most_bytes);
  for (const GroupRow& row : open_rows_) {
    if (row.slot->direct) {
      batch_.Put(row.slot->key(), row.slot->value.view());
    } else {
      AppendToGroup(group_, row.slot->key(), row.slot->value, row.base);
    }
  }
  open_rows_.clear();
  return closed_.ticket = open_++;
}

void Committer::LogOpenGroup() {
  try {
    const Ticket ticket = CloseGroup();
    batch_.Put({Family::kJournal, kJournalOwner, Big64(ticket).view()}, group_);
    // RocksDB is about to copy it once more.
    ShrinkGroup();
    const bool sync = fsync_ == Fsync::kAlways;
    RaiseIfError(rocks_.Write(batch_, sync ? Rocks::Log::kSynced : Rocks::Log::kWritten));
    if (sync) synced_ = ticket;
    logged_ = ticket;
    bytes_logged_ += batch_.bytes();
    ++groups_logged_;
  } catch (const Fault& fault) {
    FailUnlogged(fault.status());
  } catch (const std::bad_alloc&) {
    FailUnlogged(OutOfMemory());
  }
  batch_.Clear();
  ShrinkGroup();
}

void Committer::ShrinkGroup() {
  if (group_.capacity() > kMaxKeptGroupBytes) std::string().swap(group_);
}

void Committer::WithTurn(std::unique_lock<std::mutex>& lock, absl::FunctionRef<void()> work) {
  turn_taken_ = true;
  lock.unlock();
  work();
  lock.lock();
  turn_taken_ = false;
  turn_ended_.notify_all();
}

absl::Status Committer::Await(Ticket ticket) {
  // A write with no sync takes less time than going to sleep and being woken.
  int spins = fsync_ == Fsync::kAlways ? 0 : SmallLock::kSpins;
  while (spins-- > 0 && !IsLogged(ticket) && turn_taken_) CpuRelax();
  if (IsLogged(ticket)) return absl::OkStatus();
  {
    std::unique_lock lock(turn_mutex_);
    while (ticket > logged_ && ticket > lost_through_) {
      if (turn_taken_) {
        turn_ended_.wait(lock);
      } else {
        WithTurn(lock, [this] { LogOpenGroup(); });
      }
    }
  }
  if (ticket > lost_through_) return absl::OkStatus();
  const std::lock_guard lock(commit_lock_);
  for (const LostGroups& lost : lost_) {
    if (lost.first <= ticket && ticket <= lost.last) return lost.cause;
  }
  return absl::OkStatus();
}

absl::Status Committer::Sync() {
  SCORIA_RETURN_IF_ERROR(Await(latest()));
  const Ticket logged = logged_;
  if (synced_ >= logged) return absl::OkStatus();
  absl::Status status = rocks_.SyncLog();
  if (status.ok()) {
    synced_ = logged;
  } else {
    Fail(status);
  }
  return status;
}

Ticket Committer::latest() {
  const std::lock_guard lock(commit_lock_);
  return latest_;
}

Catalog Committer::catalog() {
  const std::lock_guard lock(commit_lock_);
  return catalog_;
}

Committer::Position Committer::BeginPass() {
  const std::lock_guard lock(commit_lock_);
  pass_start_ = closed_.ticket;
  for (GroupRow& row : open_rows_) row.base = {};
  return closed_;
}

FamilyBytes Committer::TakeShrinkage() {
  const std::lock_guard lock(commit_lock_);
  return std::exchange(shrinkage_, {});
}

void Committer::Fail(const absl::Status& cause) {
  std::unique_lock lock(turn_mutex_);
  turn_ended_.wait(lock, [this] { return !turn_taken_; });
  WithTurn(lock, [&] { FailUnlogged(cause); });
}

void Committer::FailUnlogged(const absl::Status& cause) {
  {
    const std::lock_guard lock(commit_lock_);
    if (!failure_.ok()) return;
    failure_ = {cause.code(), Cat("MISCONF cannot write to disk: ", cause.message())};
    lost_.push_back({std::max<Ticket>(logged_, lost_through_) + 1, open_, failure_});
    open_rows_.clear();
    torn_ = false;
    lost_through_ = open_++;
  }
  on_failure_(cause);
}

absl::Status Committer::failure() {
  const std::lock_guard lock(commit_lock_);
  return failure_;
}

void Committer::Restart(const Position& position) {
  const std::lock_guard lock(commit_lock_);
  closed_ = position;
  catalog_ = position.catalog;
  ShareKeyspaceIds();
  next_id_ = std::max<Id>(next_id_, catalog_.next_id);
  open_ = std::max(open_, position.ticket + 1);
  latest_ = 0;
  logged_ = position.ticket;
}

void Committer::Resume() {
  const std::lock_guard lock(commit_lock_);
  failure_ = absl::OkStatus();
}

}  // namespace scoria::store
