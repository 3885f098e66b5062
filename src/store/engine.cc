#include "store/engine.h"

#include "store/edit.h"
#include "util/random.h"
#include "util/text.h"

namespace scoria::store {
namespace {

using namespace std::chrono_literals;

// How long a row may wait to be written back when memory is not short.
constexpr std::chrono::milliseconds kWriteBackDelay = 10s;
constexpr std::chrono::milliseconds kProbeDelay = 250ms;
constexpr std::chrono::milliseconds kMaxReopenDelay = 30s;

}  // namespace

Engine::Engine(Store& store, Directory locked, Options chosen, Store::Hooks given)
    : store(store),
      directory(std::move(locked)),
      options(std::move(chosen)),
      hooks(std::move(given)),
      budget(options.memory),
      cache(budget.row_cache),
      backlog(cache),
      sweeper(*this),
      reclaimer(*this) {}

absl::Status Engine::Open() {
  const auto on_background_error = [this](const absl::Status& error) {
    const std::lock_guard lock(background_mutex_);
    background_error_.Update(error);
    writer_.Wake();
  };
  SCORIA_ASSIGN_OR_RETURN(rocks, Rocks::Open({.folder = Directory::DataFolder(directory.path()),
                                              .create = directory.creating(),
                                              .options = options,
                                              .garbage = garbage,
                                              .file_system = hooks.file_system,
                                              .on_background_error = on_background_error}));
  committer.emplace(*rocks, cache, backlog, options.fsync, [this](const absl::Status& cause) {
    Log(LogLevel::kError, Cat("writes are refused until the disk works again: ", cause.message()));
    reload_due_ = true;
    writer_.Wake();
  });
  write_back.emplace(*rocks, cache, backlog, *committer, garbage, budget);
  SCORIA_RETURN_IF_ERROR(Reload(/*reopen=*/false));
  clock_floor = committer->catalog().horizon;
  garbage.SetHorizon(clock_floor);

  writer_.Start("scoria-writer",
                [this] { return Guarded("write-back", [this] { return KeepWritingBack(); }); });
  syncer_.Start("scoria-syncer", [this]() -> Worker::Rest {
    // A failure is reported, and repaired, through the committer.
    committer->Sync().IgnoreError();
    return std::nullopt;
  });
  try {
    if (directory.creating()) SCORIA_RETURN_IF_ERROR(Initialize());
    hash_seed = ByteReader(rocks->Get(kSeedRow).view()).TakeBig64();
    reclaimer.Start();
  } catch (const Fault& fault) {
    return fault.status();
  }
  sweeper.Start();
  opened_ = true;
  return absl::OkStatus();
}

absl::Status Engine::Initialize() {
  Edit edit(store, {.writes = true, .everything = true});
  edit.Put(kSeedRow, Blob(Big64(RandomBits()).view()));
  for (int db = 0; db < kDatabases; ++db) edit.Flush(db);
  SCORIA_RETURN_IF_ERROR(edit.Commit().status());
  SCORIA_RETURN_IF_ERROR(write_back->Checkpoint());
  return Directory::MarkComplete(directory.path());
}

void Engine::Close() {
  if (rocks) rocks->AbandonCompactions();
  sweeper.Stop();
  reclaimer.Stop();
  writer_.Stop();
  syncer_.Stop();
  if (opened_ && committer->failure().ok()) {
    absl::Status status = committer->Sync();
    if (status.ok()) status = write_back->Checkpoint();
    if (!status.ok()) Log(LogLevel::kError, Cat("closing failed: ", status.message()));
  }
  garbage.SetLiveness(nullptr);
  // RocksDB's threads report to members of this object.
  write_back.reset();
  committer.reset();
  rocks.reset();
}

Millis Engine::Now() const {
  const Deadline now =
      options.clock
          ? options.clock()
          : std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  return std::max({now.time_since_epoch().count(), clock_floor.load(), Millis{1}});
}

void Engine::Log(LogLevel level, std::string_view message) const {
  if (options.log) options.log(level, message);
}

absl::Status Engine::Admit(bool may_wait) {
  if (!write_back->BacklogFull()) return absl::OkStatus();
  writer_.Wake();
  if (!may_wait) return WouldBlock();
  ++write_stalls;
  return write_back->WaitForRoom();
}

void Engine::AfterPublish(const Tally& tally) {
  if (tally.earliest_deadline != kNever) sweeper.NoteDeadline(tally.earliest_deadline);
  if (tally.keys_expired != 0) keys_expired += tally.keys_expired;
  if (tally.retires) reclaimer.NoteRetirement();
  syncer_.Schedule(1s);
  if (write_back->WriteAllDue() || write_back->CheckpointDue()) {
    writer_.Wake();
  } else {
    writer_.Schedule(kWriteBackDelay);
  }
}

Worker::Rest Engine::Guarded(std::string_view name, absl::FunctionRef<Worker::Rest()> step) {
  try {
    return step();
  } catch (const Fault& fault) {
    // The committer has reported its own failure once already, and closing cancels compactions.
    if (committer->failure().ok() && !absl::IsCancelled(fault.status())) {
      Log(LogLevel::kWarning, Cat(name, " failed: ", fault.status().message()));
    }
  } catch (const std::exception& error) {
    Log(LogLevel::kWarning, Cat(name, " failed: ", error.what()));
  }
  return 1s;
}

absl::Status Engine::Reload(bool reopen) {
  KeyLocks::Held held(locks);
  held.LockEverything(/*may_wait=*/true);
  if (ids_spilled > 0) {
    if (!reopen) reload_due_ = true;
    return absl::UnavailableError("a long read is still running");
  }
  if (reopen && snapshots.AnyOpenBefore(snapshots.next_number())) {
    return absl::UnavailableError("a snapshot is still open");
  }
  // Until the journal is replayed, a live id's row may be in neither the cache nor RocksDB.
  garbage.SetLiveness(nullptr);
  unreadable = true;
  const absl::Status reopened = reopen ? write_back->ReopenRocks() : absl::OkStatus();
  SCORIA_RETURN_IF_ERROR(write_back->Replay(reopen ? reopened.ok() : committer->failure().ok()));
  unreadable = false;
  locks.ForgetChanges();
  sweeper.NoteDeadline(0);
  garbage.SetLiveness([this](Id id) {
    if (hooks.keep_rows) return true;
    const Big64 suffix(id);
    const RowKey key{Family::kSystem, kLiveTable, suffix.view()};
    const std::optional<Blob> cached = cache.Find(key);
    return static_cast<bool>(cached ? *cached : rocks->Get(key));
  });
  return reopened;
}

Worker::Rest Engine::KeepWritingBack() {
  if (const absl::Status error = TakeBackgroundError(); !error.ok()) committer->Fail(error);
  if (reload_due_.exchange(false)) {
    resume_due_ = true;
    RaiseIfError(Reload(/*reopen=*/false));
  }
  if (resume_due_) return TryToResume();
  // When writes stop, a checkpoint frees the journal, and lets the deletions that sit in memtables
  // meet the rows that they delete.
  const uint64_t groups = committer->groups_logged();
  const bool idle = std::exchange(groups_at_last_step_, groups) == groups;
  const FamilyBytes shrinkage = committer->TakeShrinkage();
  RaiseIfError(idle || write_back->CheckpointDue() ? write_back->Checkpoint()
                                                   : write_back->WriteAll());
  reclaimer.NoteShrinkage(shrinkage);
  if (write_back->WriteAllDue() || write_back->CheckpointDue()) return 0s;
  return idle ? Worker::Rest() : kWriteBackDelay;
}

absl::Status Engine::TakeBackgroundError() {
  const std::lock_guard lock(background_mutex_);
  return std::exchange(background_error_, {});
}

Worker::Rest Engine::TryToResume() {
  // Reopening holds up reads, so a disk that keeps failing is tried less and less often.
  const auto now = std::chrono::steady_clock::now();
  if (now > next_reopen_ + kMaxReopenDelay) reopen_delay_ = {};
  if (now < next_reopen_ || !rocks->DiskWorks()) return kProbeDelay;
  next_reopen_ = now + reopen_delay_;
  reopen_delay_ = std::clamp(2 * reopen_delay_, kProbeDelay, kMaxReopenDelay);
  RaiseIfError(Reload(/*reopen=*/true));
  // If the new RocksDB has failed as well, the next write says so.
  TakeBackgroundError().IgnoreError();
  resume_due_ = false;
  committer->Resume();
  Log(LogLevel::kInfo, "writes have resumed");
  return 0s;
}

}  // namespace scoria::store
