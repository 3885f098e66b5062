#include "store/write_back.h"

#include "store/journal.h"

namespace scoria::store {
namespace {

// A commit group can queue behind one slice inside RocksDB, so slices are short.
constexpr size_t kSliceRows = 512;
constexpr size_t kSliceBytes = size_t{512} << 10;

}  // namespace

// One WriteBatch of backlog rows.
class WriteBack::Slice {
 public:
  Slice(WriteBack& owner, bool discard) : owner_(owner), discard_(discard), batch_(owner.rocks_) {}

  bool full() const { return rows_ >= kSliceRows || batch_.bytes() >= kSliceBytes; }

  // Adds rows from the front of `range` and narrows it. Returns false once it has no more.
  bool Take(Range& range) {
    const size_t wanted = kSliceRows - rows_;
    std::vector<Slot*> slots = owner_.backlog_.Slots(range, wanted);
    owner_.cache_.PrefetchValues(slots);
    size_t taken = 0;
    for (; taken < slots.size() && !full(); ++taken, ++rows_) Add(*slots[taken]);
    const bool more = taken < slots.size() || taken == wanted;
    if (more) range.SkipThrough(slots[taken - 1]->suffix());
    slots.resize(taken);
    runs_.emplace_back(Backlog::Place{range.family, range.owner}, std::move(slots));
    return more;
  }

  absl::Status Write() {
    // A row must not reach RocksDB before the rest of its edit is in the log.
    SCORIA_RETURN_IF_ERROR(owner_.committer_.Await(owner_.committer_.latest()));
    if (!discard_) SCORIA_RETURN_IF_ERROR(owner_.rocks_.Write(batch_, Rocks::Log::kNone));
    for (const auto& [place, slots] : runs_)
      owner_.backlog_.Release(place, slots, /*dead=*/discard_);
    return absl::OkStatus();
  }

 private:
  void Add(Slot& slot) {
    const std::optional<Blob> value = owner_.cache_.TakeForWriteBack(slot);
    if (!value || discard_) return;
    if (*value) {
      batch_.Put(slot.key(), value->view());
    } else {
      batch_.Delete(slot.key());
    }
  }

  WriteBack& owner_;
  const bool discard_;
  Rocks::Batch batch_;
  std::vector<std::pair<Backlog::Place, std::vector<Slot*>>> runs_;
  size_t rows_ = 0;
};

WriteBack::WriteBack(Rocks& rocks, RowCache& cache, Backlog& backlog, Committer& committer,
                     Garbage& garbage, const Budget& budget)
    : rocks_(rocks),
      cache_(cache),
      backlog_(backlog),
      committer_(committer),
      garbage_(garbage),
      budget_(budget) {}

absl::Status WriteBack::Write(absl::Span<const Backlog::Place> places, bool discard) {
  std::optional<Range> range;
  while (!places.empty()) {
    const std::lock_guard lock(slice_mutex_);
    Slice slice(*this, discard);
    while (!places.empty() && !slice.full()) {
      if (!range) {
        // Stopping at today's last row keeps a queue that is being fed from holding the pass up.
        range = Range{.family = places[0].first, .owner = places[0].second, .reverse = true};
        const std::vector<Slot*> last = backlog_.Slots(*range, 1);
        range->to = last.empty() ? std::string() : std::string(last[0]->suffix()) + '\0';
        range->reverse = false;
      }
      if (slice.Take(*range)) continue;
      range.reset();
      places.remove_prefix(1);
    }
    absl::Status status = slice.Write();
    if (!status.ok()) committer_.Fail(status);
    {
      const std::lock_guard room_lock(room_mutex_);
    }
    room_made_.notify_all();
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

std::vector<Backlog::Place> WriteBack::PlacesOf(Id owner) {
  std::vector<Backlog::Place> places;
  for (auto number = static_cast<size_t>(Family::kKeys); number < kFamilyNames.size(); ++number) {
    const Backlog::Place place{static_cast<Family>(number), owner};
    if (backlog_.Has(place)) places.push_back(place);
  }
  return places;
}

absl::Status WriteBack::WriteOwner(Id owner) { return Write(PlacesOf(owner)); }

absl::Status WriteBack::DiscardOwner(Id owner) { return Write(PlacesOf(owner), /*discard=*/true); }

absl::Status WriteBack::WriteAll() {
  const std::lock_guard lock(pass_mutex_);
  return WritePass();
}

absl::Status WriteBack::WritePass() {
  SCORIA_RETURN_IF_ERROR(committer_.Await(committer_.latest()));
  const Committer::Position position = committer_.BeginPass();
  SCORIA_RETURN_IF_ERROR(committer_.Await(committer_.latest()));
  SCORIA_RETURN_IF_ERROR(committer_.failure());
  SCORIA_RETURN_IF_ERROR(Write(backlog_.Places()));
  written_ = position;
  return absl::OkStatus();
}

absl::Status WriteBack::Checkpoint() {
  const std::lock_guard lock(pass_mutex_);
  checkpointed_bytes_ = committer_.bytes_logged();
  SCORIA_RETURN_IF_ERROR(WritePass());
  if (written_->ticket != trimmed_) {
    if (absl::Status status = CutJournal(); !status.ok()) {
      committer_.Fail(status);
      return status;
    }
  }
  return rocks_.DropFilesThrough(Family::kJournal, kJournalOwner, Big64(trimmed_).view());
}

absl::Status WriteBack::CutJournal() {
  SCORIA_RETURN_IF_ERROR(rocks_.FlushMemtables());
  std::string row(Big64(written_->ticket).view());
  written_->catalog.AppendTo(row);
  Rocks::Batch batch(rocks_);
  batch.Put(kCheckpointRow, row);
  SCORIA_RETURN_IF_ERROR(rocks_.Write(batch, Rocks::Log::kNone));
  SCORIA_RETURN_IF_ERROR(rocks_.FlushMemtables());
  trimmed_ = written_->ticket;
  garbage_.SetJournalTrimmed(trimmed_);
  return absl::OkStatus();
}

absl::Status WriteBack::WaitForRoom() {
  std::unique_lock lock(room_mutex_);
  while (BacklogFull()) {
    SCORIA_RETURN_IF_ERROR(committer_.failure());
    // Bounded, because a failure elsewhere sends no signal here.
    room_made_.wait_for(lock, std::chrono::milliseconds(100));
  }
  return absl::OkStatus();
}

absl::Status WriteBack::ReopenRocks() {
  const std::lock_guard lock(pass_mutex_);
  written_.reset();
  return rocks_.Reopen();
}

absl::Status WriteBack::Replay(bool may_write) {
  const std::lock_guard lock(pass_mutex_);
  {
    const std::lock_guard slice_lock(slice_mutex_);
    backlog_.Clear();
    cache_.Clear();
  }
  try {
    RaiseIfError(rocks_.Pinned().status());
    ReplayGroups(may_write);
  } catch (const Fault& fault) {
    return fault.status();
  }
  return absl::OkStatus();
}

void WriteBack::ReplayGroups(bool may_write) {
  // Unless RocksDB was just opened, its memtable may hold a group that failed to reach the log.
  const Ticket end = written_ ? committer_.logged() + 1 : std::numeric_limits<Ticket>::max();
  if (!written_) {
    written_.emplace();
    if (const Blob row = rocks_.Get(kCheckpointRow)) {
      ByteReader reader(row.view());
      trimmed_ = written_->ticket = reader.TakeBig64();
      written_->catalog = Catalog::Decode(reader);
    }
  }
  Committer::Position position = *written_;
  checkpointed_bytes_ = committer_.bytes_logged();

  const auto base = [this](const RowKey& key) {
    std::optional<Blob> cached = cache_.Find(key);
    return cached ? *std::move(cached) : rocks_.Get(key);
  };
  const auto apply = [this](const RowKey& key, Blob value) {
    backlog_.Add(cache_.Write(key, std::move(value), /*ticket=*/0, /*is_new=*/false));
  };
  const Range journal{Family::kJournal, kJournalOwner,
                      std::string(Big64(position.ticket + 1).view()),
                      std::string(Big64(end).view())};
  for (Rocks::Iterator group(rocks_, journal, {}); group.valid(); group.Next()) {
    position.ticket = ByteReader(group.suffix()).TakeBig64();
    position.catalog = ReadGroup(group.value(), base, apply).value_or(position.catalog);
    // These count towards the next checkpoint, or a run of crashes would let the journal grow.
    checkpointed_bytes_ -= group.value().size();
    // The journal may have been written under a larger memory budget.
    if (may_write && BacklogFull()) RaiseIfError(Write(backlog_.Places()));
  }
  committer_.Restart(position);
}

}  // namespace scoria::store
