#include "types/stream_value.h"

#include <algorithm>

#include "store/cursor.h"
#include "types/errors.h"

namespace scoria {
namespace {

using store::Family;

// Redis's defaults, which users see in what an approximate trim leaves.
constexpr IdMap::RunLimits kEntryRuns{.items = 100, .bytes = 4096};

IdMap NewEntries(Edit& edit, store::Id owner) {
  return {edit, owner, std::string(kEntriesTag), kEntryRuns};
}

std::string GroupSuffix(std::string_view name) { return std::string(kGroupTag).append(name); }

}  // namespace

absl::StatusOr<StreamValue> StreamValue::Open(Edit& edit, std::string_view key) {
  Entry entry(edit, key);
  if (!entry.Admits(store::Type::kStream)) return errors::WrongType();
  return absl::StatusOr<StreamValue>(absl::in_place, std::move(entry));
}

StreamValue::StreamValue(Entry entry)
    : entry_(std::move(entry)), entries_(NewEntries(entry_.edit(), entry_.header().id)) {
  if (!exists()) return;
  RowParts parts(entry_.bytes(), entry_.body());
  ByteReader& numbers = parts.numbers;
  history_ = {TakeStreamId(numbers), TakeStreamId(numbers), numbers.TakeVarint()};
  group_count_ = numbers.TakeVarint();
  last_group_number_ = numbers.TakeVarint();
  entries_.Load(parts);
}

void StreamValue::Save() {
  for (auto& [name, group] : open_groups_) {
    if (Blob row = group.Save()) {
      entry_.edit().Put({Family::kStream, entries_.owner(), GroupSuffix(name)}, std::move(row));
    }
  }
  open_groups_.clear();
  if (!std::exchange(changed_, false) && exists()) return;
  RowNumbers numbers;
  numbers.Add(history_.last_id);
  numbers.Add(history_.max_deleted_id);
  for (const uint64_t number : {history_.entries_added, group_count_, last_group_number_}) {
    numbers.Add(number);
  }
  entries_.AddNumbers(numbers);
  entry_.Save(
      {.type = store::Type::kStream, .deadline = entry_.header().deadline, .id = entries_.owner()},
      {entries_.tail(), numbers.Finish()});
}

void StreamValue::SetHistory(const StreamHistory& history) {
  history_ = history;
  changed_ = true;
}

void StreamValue::ForEach(const StreamRange& range, StreamVisitor visit) const {
  absl::InlinedVector<NameValue, 16> fields;
  entries_.Walk(range, [&](StreamId id, std::string_view stored) {
    fields.clear();
    for (ByteReader reader(stored); !reader.done();) {
      const std::string_view name = reader.TakeSized();
      fields.emplace_back(name, reader.TakeSized());
    }
    entry_.edit().Charge(fields.size() / 2);
    return visit({id, fields});
  });
}

void StreamValue::Append(StreamId id, absl::Span<const NameValue> fields) {
  size_t bytes = 0;
  for (const auto& [name, value] : fields) bytes += name.size() + value.size() + 4;
  if (bytes > Edit::kMaxBytes) Raise(absl::OutOfRangeError("Elements are too large to be stored"));
  std::string stored;
  stored.reserve(bytes);
  for (const auto& [name, value] : fields) {
    AppendSized(stored, name);
    AppendSized(stored, value);
  }
  entries_.Append(id, stored);
  history_.last_id = id;
  ++history_.entries_added;
  changed_ = true;
}

bool StreamValue::LetGo(StreamId id, StreamRefs refs) {
  if (refs == StreamRefs::kKeep) return true;
  OpenAllGroups();
  entry_.edit().Charge(group_count_);
  for (auto& [name, group] : open_groups_) {
    if (refs == StreamRefs::kDelete) {
      group.ErasePending(id);
    } else if (group.last_delivered() < id || group.FindPending(id)) {
      return false;
    }
  }
  return true;
}

StreamDeletion StreamValue::Delete(StreamId id, StreamRefs refs) {
  if (!LetGo(id, refs)) return StreamDeletion::kStillReferenced;
  if (!entries_.Erase(id)) return StreamDeletion::kMissing;
  history_.max_deleted_id = std::max(history_.max_deleted_id, id);
  changed_ = true;
  return StreamDeletion::kDeleted;
}

uint64_t StreamValue::Trim(const StreamTrim& trim) {
  const uint64_t* const max_size = std::get_if<uint64_t>(&trim.keep);
  // Whether all of the next `count` entries, which end at `last`, are beyond what is to be kept.
  const auto unwanted = [&](uint64_t count, StreamId last) {
    return max_size != nullptr ? size() - count >= *max_size : last < std::get<StreamId>(trim.keep);
  };
  const bool whole_runs = trim.approximate && trim.refs == StreamRefs::kKeep;
  if (size() == 0) return 0;
  if (max_size != nullptr && !unwanted(whole_runs ? entries_.FirstRunSize() : 1, {})) return 0;

  // What some group has yet to read stays, and so does all that follows it.
  StreamId read_by_all = StreamId::Max();
  if (trim.refs == StreamRefs::kAcked) {
    OpenAllGroups();
    for (const auto& [name, group] : open_groups_) {
      read_by_all = std::min(read_by_all, group.last_delivered());
    }
  }
  const uint64_t size_before = size();
  bool last_run = false;
  entries_.Prune(
      [&](const IdMap::RunSummary& run) {
        if (last_run) return false;
        if (trim.approximate && trim.limit != 0 && size_before - size() + run.items > trim.limit) {
          return false;
        }
        last_run = !unwanted(run.items, run.last);
        return !(whole_runs && last_run);
      },
      [&](StreamId id) {
        if (!unwanted(1, id) || id > read_by_all) return IdMap::Verdict::kStop;
        return LetGo(id, trim.refs) ? IdMap::Verdict::kRemove : IdMap::Verdict::kKeep;
      });
  changed_ |= size() != size_before;
  return size_before - size();
}

StreamGroup* StreamValue::FindGroup(std::string_view name) {
  if (group_count_ == 0) return nullptr;
  if (const auto open = open_groups_.find(name); open != open_groups_.end()) return &open->second;
  Edit& edit = entry_.edit();
  const Blob row = edit.Get({Family::kStream, entries_.owner(), GroupSuffix(name)});
  if (!row) return nullptr;
  return &open_groups_.emplace(name, StreamGroup::Load(edit, entries_.owner(), row)).first->second;
}

StreamGroup* StreamValue::CreateGroup(std::string_view name) {
  if (FindGroup(name) != nullptr) return nullptr;
  ++group_count_;
  changed_ = true;
  StreamGroup group(entry_.edit(), entries_.EnsureOwner(), ++last_group_number_);
  return &open_groups_.emplace(name, std::move(group)).first->second;
}

bool StreamValue::DestroyGroup(std::string_view name) {
  StreamGroup* const group = FindGroup(name);
  if (group == nullptr) return false;
  group->DeleteRows();
  open_groups_.erase(open_groups_.find(name));
  entry_.edit().Delete({Family::kStream, entries_.owner(), GroupSuffix(name)});
  --group_count_;
  changed_ = true;
  return true;
}

void StreamValue::Greet(StreamGroup& group, std::string_view consumer) {
  if (group.PutConsumer(consumer, entry_.edit().now())) {
    entry_.Notify(EventClass::kStreamState, "xgroup-createconsumer");
  }
}

void StreamValue::ForEachGroup(
    absl::FunctionRef<bool(std::string_view, StreamGroup&)> visit) const {
  if (group_count_ == 0) return;
  const std::string prefix(kGroupTag);
  const store::Range range{Family::kStream, entries_.owner(), prefix, store::PrefixEnd(prefix)};
  for (store::Cursor rows(entry_.edit(), range); rows.Next();) {
    StreamGroup group = StreamGroup::Load(entry_.edit(), range.owner, Blob(rows.value()));
    if (!visit(rows.suffix().substr(prefix.size()), group)) return;
  }
}

void StreamValue::OpenAllGroups() {
  if (open_groups_.size() == group_count_) return;
  ForEachGroup([&](std::string_view name, StreamGroup& group) {
    open_groups_.try_emplace(std::string(name), std::move(group));
    return open_groups_.size() < group_count_;
  });
}

absl::Status StreamValue::Verify() const {
  SCORIA_ASSIGN_OR_RETURN(uint64_t rows, entries_.Verify());
  bool sound = top_id() <= history_.last_id;
  ForEach({}, [&](const StreamEntryView& entry) { return sound &= !entry.fields.empty(); });
  if (!sound) return absl::DataLossError("a stream has an entry that it cannot have been given");

  absl::Status status;
  uint64_t groups = 0;
  ForEachGroup([&](std::string_view, StreamGroup& group) {
    const absl::StatusOr<uint64_t> group_rows = group.Verify();
    status = group_rows.status();
    rows += 1 + group_rows.value_or(0);
    ++groups;
    return status.ok();
  });
  SCORIA_RETURN_IF_ERROR(status);
  if (groups != group_count_) return absl::DataLossError("a stream miscounts its groups");

  uint64_t stored_rows = 0;
  if (entries_.owner() != 0) {
    for (store::Cursor all(entry_.edit(), {Family::kStream, entries_.owner()}); all.Next();) {
      ++stored_rows;
    }
  }
  return stored_rows == rows ? absl::OkStatus()
                             : absl::DataLossError("a stream has rows that nothing leads to");
}

void StreamValue::Rebuild() {
  const StreamValue old(entry_);
  entries_ = NewEntries(entry_.edit(), 0);
  open_groups_.clear();
  group_count_ = 0;
  old.ForEach({}, [&](const StreamEntryView& entry) {
    Append(entry.id, entry.fields);
    return true;
  });
  SetHistory(old.history());
  old.ForEachGroup([&](std::string_view name, StreamGroup& from) {
    StreamGroup& to = *CreateGroup(name);
    to.MoveTo(from.last_delivered(), from.entries_read());
    from.ForEachConsumer([&](std::string_view consumer, const ConsumerState& state) {
      to.PutConsumer(consumer, state.seen, state.active);
      return true;
    });
    from.ForEachPending({}, [&](StreamId id, const Pending& pending) {
      if (pending.consumer && !to.FindConsumer(*pending.consumer)) {
        to.PutConsumer(*pending.consumer, pending.delivered, pending.delivered);
      }
      to.PutPending(id, pending);
      return true;
    });
    for (const StreamId id : from.Released()) to.PutPending(id, *from.FindPending(id));
    return true;
  });
  Save();
}

}  // namespace scoria
