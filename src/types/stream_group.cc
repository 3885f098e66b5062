#include "types/stream_group.h"

#include <algorithm>

#include "store/cursor.h"

namespace scoria {
namespace {

using store::Family;

// Short runs, since acknowledging an entry rewrites its run.
constexpr IdMap::RunLimits kPendingRuns{.items = 32, .bytes = 1024};
// Numbers of a group's maps. Those of its consumers follow.
constexpr uint64_t kPendingMap = 0;
constexpr uint64_t kByTimeMap = 1;

struct StoredPending : Pending {
  uint64_t serial = 0;

  // Released entries come first.
  StreamId TimeKey() const {
    return {consumer ? static_cast<uint64_t>(std::max<Millis>(delivered, 0)) + 1 : 0, serial};
  }
};

std::string Encode(const Pending& pending, uint64_t serial) {
  RowNumbers numbers;
  numbers.Add(static_cast<uint64_t>(pending.delivered));
  numbers.Add(static_cast<uint64_t>(pending.deliveries));
  numbers.Add(serial << 1 | (pending.consumer ? 1 : 0));
  return std::string(numbers.view()).append(pending.consumer.value_or(""));
}

StoredPending Decode(std::string_view stored) {
  ByteReader reader(stored);
  StoredPending pending;
  pending.delivered = static_cast<Millis>(reader.TakeVarint());
  pending.deliveries = static_cast<int64_t>(reader.TakeVarint());
  const uint64_t marked_serial = reader.TakeVarint();
  pending.serial = marked_serial >> 1;
  if ((marked_serial & 1) != 0) pending.consumer = reader.rest();
  return pending;
}

StreamId DecodeId(std::string_view stored) {
  ByteReader reader(stored);
  return TakeStreamId(reader);
}

store::Range Under(store::Id owner, const std::string& prefix) {
  return {Family::kStream, owner, prefix, store::PrefixEnd(prefix)};
}

}  // namespace

StreamGroup::StreamGroup(Edit& edit, store::Id owner, uint64_t number)
    : edit_(&edit),
      owner_(owner),
      number_(number),
      pending_(NewMap(kPendingMap)),
      by_time_(NewMap(kByTimeMap)),
      last_serial_(kByTimeMap) {}

std::string StreamGroup::Prefix(std::string_view tag) const {
  return std::string(tag).append(Varint(number_).view());
}

IdMap StreamGroup::NewMap(uint64_t number) const {
  return {*edit_, owner_, Prefix(kPendingTag).append(Varint(number).view()), kPendingRuns};
}

StreamGroup StreamGroup::Load(Edit& edit, store::Id owner, const Blob& row) {
  RowParts parts(row);
  ByteReader& numbers = parts.numbers;
  StreamGroup group(edit, owner, numbers.TakeVarint());
  group.last_delivered_ = TakeStreamId(numbers);
  if (const uint64_t read = numbers.TakeVarint(); read != 0) group.entries_read_ = read - 1;
  group.consumer_count_ = numbers.TakeVarint();
  group.released_count_ = numbers.TakeVarint();
  group.last_serial_ = numbers.TakeVarint();
  group.pending_.Load(parts);
  group.has_by_time_ = !numbers.done();
  if (group.has_by_time_) group.by_time_.Load(parts);
  group.changed_ = false;
  return group;
}

Blob StreamGroup::Save() {
  for (const auto& [name, consumer] : open_consumers_) {
    if (!consumer.changed) continue;
    RowNumbers numbers;
    numbers.Add(consumer.number);
    numbers.Add(static_cast<uint64_t>(consumer.seen));
    numbers.Add(static_cast<uint64_t>(consumer.active) + 1);
    consumer.ids.AddNumbers(numbers);
    edit_->Put({Family::kStream, owner_, Prefix(kConsumerTag).append(name)},
               Blob::Join({consumer.ids.tail(), numbers.Finish()}));
  }
  open_consumers_.clear();
  if (!std::exchange(changed_, false)) return {};
  RowNumbers numbers;
  numbers.Add(number_);
  numbers.Add(last_delivered_);
  numbers.Add(entries_read_ ? *entries_read_ + 1 : 0);
  for (const uint64_t number : {consumer_count_, released_count_, last_serial_}) {
    numbers.Add(number);
  }
  pending_.AddNumbers(numbers);
  if (has_by_time_) by_time_.AddNumbers(numbers);
  return Blob::Join({pending_.tail(), by_time_.tail(), numbers.Finish()});
}

void StreamGroup::DeleteRows() {
  for (const std::string_view tag : {kConsumerTag, kPendingTag}) {
    for (store::Cursor rows(*edit_, Under(owner_, Prefix(tag))); rows.Next();) {
      edit_->Delete({Family::kStream, owner_, rows.suffix()});
    }
  }
}

void StreamGroup::MoveTo(StreamId last_delivered, std::optional<uint64_t> entries_read) {
  last_delivered_ = last_delivered;
  entries_read_ = entries_read;
  changed_ = true;
}

StreamGroup::Consumer StreamGroup::DecodeConsumer(const Blob& row) const {
  RowParts parts(row);
  const uint64_t number = parts.numbers.TakeVarint();
  Consumer consumer{number, NewMap(number)};
  consumer.seen = static_cast<Millis>(parts.numbers.TakeVarint());
  consumer.active = static_cast<Millis>(parts.numbers.TakeVarint() - 1);
  consumer.ids.Load(parts);
  return consumer;
}

StreamGroup::Consumer* StreamGroup::OpenConsumer(std::string_view name) {
  if (const auto open = open_consumers_.find(name); open != open_consumers_.end()) {
    return &open->second;
  }
  const Blob row = edit_->Get({Family::kStream, owner_, Prefix(kConsumerTag).append(name)});
  return row ? &open_consumers_.emplace(name, DecodeConsumer(row)).first->second : nullptr;
}

IdMap& StreamGroup::IdsOf(std::string_view name) {
  Consumer* const consumer = OpenConsumer(name);
  if (consumer == nullptr) RaiseDamaged("a pending entry's consumer is missing");
  consumer->changed = true;
  return consumer->ids;
}

std::optional<ConsumerState> StreamGroup::FindConsumer(std::string_view name) {
  const Consumer* const consumer = OpenConsumer(name);
  return consumer != nullptr ? std::optional(consumer->state()) : std::nullopt;
}

bool StreamGroup::PutConsumer(std::string_view name, Millis seen, std::optional<Millis> active) {
  Consumer* consumer = OpenConsumer(name);
  const bool is_new = consumer == nullptr;
  if (is_new) {
    const uint64_t number = ++last_serial_;
    consumer = &open_consumers_.emplace(name, Consumer{number, NewMap(number)}).first->second;
    ++consumer_count_;
    changed_ = true;
  }
  consumer->changed |= is_new || seen != consumer->seen || (active && active != consumer->active);
  consumer->seen = seen;
  consumer->active = active.value_or(consumer->active);
  return is_new;
}

void StreamGroup::DeleteConsumer(std::string_view name) {
  IdsOf(name).Walk({}, [&](StreamId id, std::string_view) {
    if (!ErasePending(id)) RaiseDamaged("a consumer's entry is not pending");
    return true;
  });
  open_consumers_.erase(open_consumers_.find(name));
  edit_->Delete({Family::kStream, owner_, Prefix(kConsumerTag).append(name)});
  --consumer_count_;
  changed_ = true;
}

void StreamGroup::ForEachStoredConsumer(
    absl::FunctionRef<bool(std::string_view, const Consumer&)> visit) const {
  const std::string prefix = Prefix(kConsumerTag);
  for (store::Cursor rows(*edit_, Under(owner_, prefix)); rows.Next();) {
    if (!visit(rows.suffix().substr(prefix.size()), DecodeConsumer(Blob(rows.value())))) return;
  }
}

void StreamGroup::ForEachConsumer(
    absl::FunctionRef<bool(std::string_view, const ConsumerState&)> visit) const {
  ForEachStoredConsumer([&](std::string_view name, const Consumer& consumer) {
    return visit(name, consumer.state());
  });
}

std::optional<StreamGroup::Held> StreamGroup::FindPending(StreamId id) const {
  std::optional<IdMap::Bytes> stored = pending_.Find(id);
  if (!stored) return std::nullopt;
  return Held{Decode(stored->view), std::move(stored->row)};
}

StreamGroup::Held StreamGroup::MustFind(StreamId id) const {
  std::optional<Held> pending = FindPending(id);
  if (!pending) RaiseDamaged("an indexed entry is not pending");
  return *std::move(pending);
}

void StreamGroup::Unindex(StreamId id, std::string_view stored) {
  const StoredPending old = Decode(stored);
  if (old.consumer) {
    IdsOf(*old.consumer).Erase(id);
  } else {
    --released_count_;
  }
  if (has_by_time_) by_time_.Erase(old.TimeKey());
}

void StreamGroup::IndexByTime(StreamId id, std::string_view stored) {
  RowNumbers value;
  value.Add(id);
  by_time_.Put(Decode(stored).TimeKey(), value.view());
}

void StreamGroup::PutPending(StreamId id, const Pending& pending) {
  const std::string stored = Encode(pending, ++last_serial_);
  if (const std::optional<IdMap::Bytes> old = pending_.Put(id, stored)) Unindex(id, old->view);
  if (pending.consumer) {
    IdsOf(*pending.consumer).Put(id, {});
  } else {
    ++released_count_;
  }
  if (has_by_time_) IndexByTime(id, stored);
  changed_ = true;
}

bool StreamGroup::ErasePending(StreamId id) {
  const std::optional<IdMap::Bytes> old = pending_.Erase(id);
  if (!old) return false;
  Unindex(id, old->view);
  changed_ = true;
  return true;
}

void StreamGroup::ForEachPending(const StreamRange& range, PendingVisitor visit) const {
  pending_.Walk(range,
                [&](StreamId id, std::string_view stored) { return visit(id, Decode(stored)); });
}

void StreamGroup::ForEachPendingOf(std::string_view name, const StreamRange& range,
                                   PendingVisitor visit) {
  const Consumer* const consumer = OpenConsumer(name);
  if (consumer == nullptr) return;
  consumer->ids.Walk(range, [&](StreamId id, std::string_view) { return visit(id, MustFind(id)); });
}

void StreamGroup::ForEachIdle(Millis latest, PendingVisitor visit) {
  if (latest < 0) return;
  if (!std::exchange(has_by_time_, true)) {
    changed_ = true;
    pending_.Walk({}, [&](StreamId id, std::string_view stored) {
      IndexByTime(id, stored);
      return true;
    });
  }
  // What `visit` delivers again gets a later serial, and so is not met twice.
  const StreamId end{static_cast<uint64_t>(latest) + 1, last_serial_};
  by_time_.Walk({.last = end}, [&](StreamId, std::string_view stored) {
    const StreamId id = DecodeId(stored);
    return visit(id, MustFind(id));
  });
}

std::vector<StreamId> StreamGroup::Released() const {
  if (released_count_ == 0) return {};
  std::vector<std::pair<uint64_t, StreamId>> by_serial;
  pending_.Walk({}, [&](StreamId id, std::string_view stored) {
    const StoredPending pending = Decode(stored);
    if (!pending.consumer) by_serial.emplace_back(pending.serial, id);
    return true;
  });
  std::ranges::sort(by_serial);
  std::vector<StreamId> ids;
  ids.reserve(by_serial.size());
  for (const auto& [serial, id] : by_serial) ids.push_back(id);
  return ids;
}

absl::StatusOr<uint64_t> StreamGroup::Verify() const {
  SCORIA_ASSIGN_OR_RETURN(uint64_t rows, pending_.Verify());
  SCORIA_ASSIGN_OR_RETURN(const uint64_t time_rows, by_time_.Verify());
  rows += time_rows + consumer_count_;

  bool agree = by_time_.size() == (has_by_time_ ? pending_.size() : 0);
  uint64_t released = 0;
  pending_.Walk({}, [&](StreamId id, std::string_view stored) {
    const StoredPending pending = Decode(stored);
    if (!pending.consumer) ++released;
    agree &= pending.serial <= last_serial_;
    if (has_by_time_) {
      const std::optional<IdMap::Bytes> indexed = by_time_.Find(pending.TimeKey());
      agree &= indexed && DecodeId(indexed->view) == id;
    }
    return agree;
  });

  absl::Status status;
  uint64_t consumers = 0;
  uint64_t owned = 0;
  ForEachStoredConsumer([&](std::string_view name, const Consumer& consumer) {
    const absl::StatusOr<uint64_t> id_rows = consumer.ids.Verify();
    status = id_rows.status();
    if (!status.ok()) return false;
    rows += *id_rows;
    ++consumers;
    owned += consumer.ids.size();
    consumer.ids.Walk({}, [&](StreamId id, std::string_view) {
      const std::optional<Held> pending = FindPending(id);
      return agree &= pending && pending->consumer == name;
    });
    return true;
  });
  SCORIA_RETURN_IF_ERROR(status);
  if (!agree || consumers != consumer_count_ || released != released_count_ ||
      owned + released != pending_.size()) {
    return absl::DataLossError("a consumer group disagrees with its pending list");
  }
  return rows;
}

}  // namespace scoria
