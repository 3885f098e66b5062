#include "store/reclaimer.h"

#include <utility>

#include "store/cursor.h"
#include "store/engine.h"

namespace scoria::store {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBatchIds = 4096;
// A stretch of ids is compacted when this much of it, and at least this share, is dead.
constexpr uint64_t kMinDebtBytes = uint64_t{1} << 20;
constexpr uint64_t kMinDebtShare = 4;

}  // namespace

void Reclaimer::Start() {
  for (std::vector<Id> ids; !(ids = Select(kRetiredTable, kBuilding, 0)).empty();) {
    Write(kRetiredTable, ids, Blob(kRetired));
  }
  if (engine_.hooks.keep_rows) return;
  worker_.Start("scoria-reclaim", [this, waits = !engine_.hooks.sweep]() mutable {
    // An offline tool leaves the queue alone until it retires something itself.
    if (std::exchange(waits, false)) return Worker::Rest();
    return engine_.Guarded("reclaiming space", [this] {
      return ReclaimQueue() && CompactShrunken() ? Worker::Rest() : 1s;
    });
  });
}

void Reclaimer::NoteRetirement() { worker_.Schedule(1s); }

void Reclaimer::NoteShrinkage(const FamilyBytes& bytes) {
  for (size_t family = 0; family < bytes.size(); ++family) {
    // Growth offsets earlier shrinkage, but not what is yet to come.
    const int64_t change = std::max(bytes[family], -shrinkage_[family]);
    const int64_t total = shrinkage_[family] += change;
    if (change > 0 && std::cmp_greater_equal(total, kMinDebtBytes)) worker_.Schedule(1s);
  }
}

void Reclaimer::ReclaimAll() { ReclaimQueue(); }

std::vector<Id> Reclaimer::Select(SystemTable table, std::string_view value, Id from) {
  std::vector<Id> ids;
  Edit edit(engine_.store, {});
  for (Cursor rows(edit, {Family::kSystem, table, std::string(Big64(from).view())});
       ids.size() < kBatchIds && rows.Next();) {
    if (rows.value() == value) ids.push_back(ByteReader(rows.suffix()).TakeBig64());
  }
  // What was read must not be undone by a failed write or by power loss.
  const Ticket seen = ValueOrRaise(edit.Commit());
  if (ids.empty()) return ids;
  RaiseIfError(engine_.store.Await(seen));
  RaiseIfError(engine_.store.Sync());
  return ids;
}

void Reclaimer::Write(SystemTable table, const std::vector<Id>& ids, const Blob& value) {
  Edit edit(engine_.store, {.writes = true});
  for (const Id id : ids) edit.Put({Family::kSystem, table, Big64(id).view()}, value);
  RaiseIfError(engine_.store.Await(ValueOrRaise(edit.Commit())));
}

bool Reclaimer::ReclaimQueue() {
  const std::lock_guard lock(mutex_);
  for (Id from = 0; !worker_.stopping();) {
    if (waiting_.empty()) {
      waiting_ = Select(kRetiredTable, kRetired, from);
      if (waiting_.empty()) break;
      waiting_for_ = engine_.snapshots.next_number();
      from = waiting_.back() + 1;
    }
    if (engine_.snapshots.AnyOpenBefore(waiting_for_)) return false;
    Kill(waiting_);
    PayDebts();
    // Only now, so that a compaction that was cut short is asked for again at the next open.
    Write(kRetiredTable, waiting_, Blob());
    waiting_.clear();
  }
  return true;
}

void Reclaimer::Kill(const std::vector<Id>& ids) {
  if (ids.empty()) return;
  for (const Id id : ids) {
    // A keyspace takes its collections with it. It goes last, so that a crash leaves it queued.
    const Varint own_name(id);
    const Big64 suffix(id);
    if (Edit(engine_.store, {}).Get({Family::kSystem, kLiveTable, suffix.view()}).view() !=
        own_name.view()) {
      continue;
    }
    for (Id from = 0;;) {
      std::vector<Id> members = Select(kLiveTable, own_name.view(), from);
      if (members.empty()) break;
      from = members.back() + 1;
      std::erase(members, id);
      Kill(members);
    }
  }
  Write(kLiveTable, ids, Blob());
  for (const Id id : ids) {
    const Edit keeps_backlog_in_place(engine_.store, {});
    RaiseIfError(engine_.write_back->DiscardOwner(id));
  }

  for (auto family = static_cast<size_t>(Family::kKeys); family < debts_.size(); ++family) {
    Debt& debt = debts_[family];
    if (engine_.rocks->ApproximateBytes(static_cast<Family>(family), ids.front(), ids.back()) ==
        0) {
      continue;
    }
    for (const Id id : ids) {
      const uint64_t bytes = engine_.rocks->ApproximateBytes(static_cast<Family>(family), id, id);
      if (bytes != 0)
        debt = {debt.bytes + bytes, std::min(debt.first, id), std::max(debt.last, id)};
    }
  }
}

bool Reclaimer::Pay(Family family, const Debt& debt) {
  if (debt.bytes < kMinDebtBytes ||
      debt.bytes * kMinDebtShare < engine_.rocks->ApproximateBytes(family, debt.first, debt.last)) {
    return false;
  }
  RaiseIfError(engine_.rocks->Compact(family, debt.first, debt.last));
  return true;
}

void Reclaimer::PayDebts() {
  for (size_t family = 0; family < debts_.size(); ++family) {
    if (Pay(static_cast<Family>(family), debts_[family])) debts_[family] = {};
  }
}

bool Reclaimer::CompactShrunken() {
  for (size_t family = 0; family < shrinkage_.size(); ++family) {
    const int64_t bytes = shrinkage_[family];
    if (std::cmp_less(bytes, kMinDebtBytes)) continue;
    // Compaction would keep the old values for it.
    if (engine_.snapshots.AnyOpenBefore(engine_.snapshots.next_number())) return false;
    const Debt debt{static_cast<uint64_t>(bytes), 0, engine_.committer->catalog().next_id};
    if (Pay(static_cast<Family>(family), debt)) shrinkage_[family] -= bytes;
  }
  return true;
}

}  // namespace scoria::store
