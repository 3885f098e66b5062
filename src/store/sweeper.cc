#include "store/sweeper.h"

#include "store/cursor.h"
#include "store/engine.h"
#include "store/entry.h"

namespace scoria::store {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBatchKeys = 128;
constexpr Millis kMinLookahead = 1000;
constexpr Millis kMaxLookahead = 3'600'000;
constexpr std::chrono::milliseconds kMinRest = 10ms;
// The wall clock can jump, so it is read at least this often while any deadline is set.
constexpr std::chrono::milliseconds kMaxRest = 1s;
// A sweep that takes longer than this gets help from compaction.
constexpr std::chrono::milliseconds kLongSweep = 10s;

Range IndexRange(Id keyspace, Millis from, Millis to) {
  return {Family::kExpiry, keyspace, std::string(Big64(from).view()),
          std::string(Big64(to).view())};
}

}  // namespace

int64_t CountLiveKeys(Edit& edit, int db) {
  const Keyspace keyspace = edit.Counts(db);
  const Millis from = edit.scope().snapshot ? 0 : edit.engine().sweeper.EarliestDeadline();
  int64_t keys = keyspace.keys;
  if (keyspace.expiring == 0 || from > edit.now()) return keys;
  for (Cursor due(edit, IndexRange(keyspace.id, from, edit.now() + 1)); due.Next();) {
    if (ExpiryEntry::Decode(due.suffix()).due == ExpiryEntry::Due::kKey) --keys;
  }
  return keys;
}

void Sweeper::Start() {
  if (!engine_.hooks.sweep) return;
  worker_.Start("scoria-sweeper",
                [this] { return engine_.Guarded("the expiry sweep", [this] { return Step(); }); });
}

void Sweeper::NoteDeadline(Millis deadline) {
  Millis noted = noted_;
  while (deadline < noted && !noted_.compare_exchange_weak(noted, deadline)) {
  }
  if (deadline < noted) worker_.Schedule(kMinRest);
}

Millis Sweeper::EarliestDeadline() const {
  // In this order, because a pass lowers the floor before it clears the note.
  const Millis noted = noted_;
  return std::min<Millis>(noted, floor_);
}

Worker::Rest Sweeper::Step() {
  if (EarliestDeadline() <= engine_.Now()) SweepDue();
  const Millis next = EarliestDeadline();
  if (next == kNever) return std::nullopt;
  return std::clamp(std::chrono::milliseconds(next - engine_.Now()), kMinRest, kMaxRest);
}

void Sweeper::SweepDue() {
  const std::lock_guard lock(sweep_mutex_);
  Millis noted = noted_;
  do {
    floor_ = std::min<Millis>(floor_, noted);
  } while (!noted_.compare_exchange_weak(noted, kNever));

  const Millis now = engine_.Now();
  lookahead_ = std::max(lookahead_, kMinLookahead);
  const Millis until = lookahead_ > kMaxLookahead ? kNever : now + lookahead_;
  Millis next = kNever;
  const Keyspaces keyspaces = engine_.store.keyspaces();
  for (int db = 0; db < kDatabases; ++db) {
    if (keyspaces[db].keys == 0) continue;
    next = std::min(next, SweepDatabase(db, keyspaces[db].id, floor_, now, until));
  }
  lookahead_ = next == until && until != kNever ? 8 * lookahead_ : 0;
  floor_ = next;
}

Millis Sweeper::SweepDatabase(int db, Id keyspace, Millis from, Millis now, Millis until) {
  auto help_at = std::chrono::steady_clock::now() + kLongSweep;
  Range range = IndexRange(keyspace, from, until);
  Millis next = until;
  for (bool more = true; more;) {
    if (worker_.stopping()) return from;
    std::vector<std::string> due;
    {
      Edit scan(engine_.store, {});
      for (Cursor index(scan, range); due.size() < kBatchKeys && index.Next();) {
        const Millis when = ExpiryEntry::Decode(index.suffix()).when;
        if (when > now) {
          next = when;
          break;
        }
        due.emplace_back(index.suffix());
      }
    }
    if (due.empty()) break;
    more = due.size() == kBatchKeys;
    range.SkipThrough(due.back());

    std::vector<std::string_view> keys;
    keys.reserve(due.size());
    for (const std::string& suffix : due) keys.push_back(ExpiryEntry::Decode(suffix).key);
    Edit edit(engine_.store, {.keys = keys, .writes = true, .db = db});
    // The database was flushed or swapped, or the clock has gone back.
    if (edit.KeyspaceOf(db) != keyspace || edit.now() < now) return from;
    for (const std::string& suffix : due) SweepEntry(edit, suffix);
    RaiseIfError(engine_.store.Await(ValueOrRaise(edit.Commit())));

    if (std::chrono::steady_clock::now() > help_at) {
      AdvanceHorizon();
      help_at += kLongSweep;
    }
  }
  return next;
}

void Sweeper::SweepEntry(Edit& edit, std::string_view suffix) {
  const ExpiryEntry due = ExpiryEntry::Decode(suffix);
  const RowKey row{Family::kExpiry, edit.KeyspaceOf(edit.db()), suffix};
  // Opening an expired key removes it, along with this entry.
  Entry entry(edit, due.key);
  if (due.due == ExpiryEntry::Due::kFields && entry.header().field_deadline == due.when) {
    engine_.hooks.sweep_fields(entry);
    if (entry.header().field_deadline == due.when) NoteDeadline(due.when);
    return;
  }
  const Blob value = edit.Get(row);
  if (!value) return;
  // Compaction dropped the record. Whoever deletes the entry counts the key out, so it happens
  // once.
  edit.Delete(row);
  if (due.due != ExpiryEntry::Due::kKey) return;
  if (const Id id = ByteReader(value.view()).TakeVarint()) edit.Retire(id);
  Keyspace& counts = edit.tally().Of(row.owner);
  --counts.keys;
  --counts.expiring;
  ++edit.tally().keys_expired;
  if (!entry.exists()) entry.Notify(EventClass::kExpired, "expired");
}

// The clock is held at or above the horizon from here on. So the horizon goes only as far as the
// deadlines that have passed, and a clock that was wrong for a while does the least harm.
void Sweeper::AdvanceHorizon() {
  Millis horizon = 0;
  {
    // No edit with an earlier clock is running while this one holds everything.
    Edit edit(engine_.store, {.writes = true, .everything = true});
    for (int db = 0; db < kDatabases; ++db) {
      Range due = IndexRange(edit.KeyspaceOf(db), EarliestDeadline(), edit.now() + 1);
      due.reverse = true;
      Cursor index(edit, std::move(due));
      if (index.Next()) horizon = std::max(horizon, ExpiryEntry::Decode(index.suffix()).when);
    }
    if (horizon == 0) return;
    engine_.clock_floor = std::max<Millis>(engine_.clock_floor, horizon);
    edit.tally().horizon = horizon;
    RaiseIfError(edit.Commit().status());
  }
  RaiseIfError(engine_.store.Sync());
  engine_.garbage.SetHorizon(std::min(horizon, engine_.snapshots.OldestTime()));
}

}  // namespace scoria::store
