#include "dump/rdb_streams.h"

#include <algorithm>

#include "util/bytes.h"
#include "util/text.h"

namespace scoria::dump::rdb {
namespace {

using Group = StreamState::Group;
using Item = PackedReader::Item;
using Pending = StreamState::Pending;

constexpr size_t kRawIdBytes = 16;
// Redis's defaults for how long, and how many, idempotency ids are kept.
constexpr uint64_t kIdempotencyDefault = 100;

StreamId FromRaw(std::string_view raw) {
  if (raw.size() != kRawIdBytes) Reject("a stream ID has the wrong size");
  return {LoadBig64(raw.data()), LoadBig64(raw.data() + Big64::kSize)};
}

void WriteRaw(Output& out, StreamId id) {
  out.Write(Big64(id.ms).view());
  out.Write(Big64(id.seq).view());
}

// What Redis takes a group to have read when the file is too old to say. Such a file has no record
// of deletions either.
std::optional<uint64_t> GuessEntriesRead(StreamId delivered, uint64_t length, StreamId first,
                                         StreamId last) {
  if (length == 0 || delivered < first) return 0;
  if (delivered == last) return length;
  if (delivered == first) return 1;
  return std::nullopt;
}

class StreamReader {
 public:
  StreamReader(Decoder& decoder, uint8_t tag, Sink& sink)
      : decoder_(decoder), input_(decoder.input()), tag_(tag), sink_(sink) {}

  std::string_view Read() {
    for (uint64_t left = decoder_.TakeLength(); left > 0; --left) ReadNode();
    if (decoder_.TakeLength() != length_) Reject("a stream's length differs from its entries");
    StreamState state{.last_id = TakeId(), .entries_added = length_};
    if (tag_ >= kStream2) {
      TakeId();  // the first entry's
      state.max_deleted = TakeId();
      state.entries_added = decoder_.TakeLength();
    }
    for (uint64_t left = decoder_.TakeLength(); left > 0; --left) {
      state.groups.push_back(TakeGroup(state.last_id));
    }
    if (tag_ >= kStream4 && SkipIdempotency() != 0) return "a stream with idempotency ids";
    sink_.SetStreamState(std::move(state));
    return {};
  }

 private:
  StreamId TakeId() { return {decoder_.TakeLength(), decoder_.TakeLength()}; }
  StreamId TakeRawId() { return FromRaw(input_.Take(kRawIdBytes)); }

  void ReadNode() {
    const StreamId master = FromRaw(decoder_.TakeString());
    PackedReader items(PackedReader::Form::kListpack, decoder_.TakeString());
    const uint64_t end = length_ + items.Next().Integer();
    items.Next();  // how many entries are deleted
    master_fields_.clear();
    for (uint64_t left = items.Next().Integer(); left > 0; --left) {
      master_fields_.push_back(items.Next());
    }
    items.Next();
    while (!items.AtEnd()) ReadEntry(master, items);
    if (length_ != end) Reject("a stream's node has the wrong count");
  }

  void ReadEntry(StreamId master, PackedReader& items) {
    const int64_t flags = items.Next().Integer();
    const StreamId id{master.ms + items.Next().Integer(), master.seq + items.Next().Integer()};
    entry_.clear();
    if ((flags & kEntrySameFields) != 0) {
      for (const Item& field : master_fields_) entry_.insert(entry_.end(), {field, items.Next()});
    } else {
      for (uint64_t left = items.Next().Integer(); left > 0; --left) {
        entry_.insert(entry_.end(), {items.Next(), items.Next()});
      }
    }
    items.Next();  // how many items the entry has
    if ((flags & kEntryDeleted) != 0) return;
    if (length_++ == 0) first_ = id;
    words_.clear();
    for (Item& item : entry_) words_.push_back(item.Text());
    sink_.AddEntry(id, words_);
  }

  Group TakeGroup(StreamId last) {
    Group group{.name = std::string(decoder_.TakeString()), .last_delivered = TakeId()};
    if (tag_ < kStream2) {
      group.entries_read = GuessEntriesRead(group.last_delivered, length_, first_, last);
    } else if (const uint64_t read = decoder_.TakeLength(); read != kUnknownCount) {
      group.entries_read = read;
    }
    for (uint64_t left = decoder_.TakeLength(); left > 0; --left) {
      group.pending.push_back({TakeRawId(), input_.TakeLittle<int64_t>(), decoder_.TakeLength()});
    }
    std::ranges::sort(group.pending, {}, &Pending::id);
    uint64_t claimed = 0;
    for (uint64_t left = decoder_.TakeLength(); left > 0; --left) {
      StreamState::Consumer consumer{std::string(decoder_.TakeString()),
                                     input_.TakeLittle<int64_t>()};
      consumer.active = tag_ >= kStream3 ? input_.TakeLittle<int64_t>() : consumer.seen;
      claimed += ReadClaims(group, group.consumers.size());
      group.consumers.push_back(std::move(consumer));
    }
    if (tag_ >= kStream5) claimed += ReadClaims(group, Pending::kReleased);
    if (claimed != group.pending.size()) Reject("a pending entry has no consumer");
    return group;
  }

  // Returns how many pending entries `consumer` owns.
  uint64_t ReadClaims(Group& group, uint32_t consumer) {
    const uint64_t count = decoder_.TakeLength();
    for (uint64_t left = count; left > 0; --left) {
      const StreamId id = TakeRawId();
      Pending* const found = group.Find(id);
      if (found == nullptr || found->consumer != Pending::kReleased) {
        Reject(Cat("a consumer owns the entry ", id.ToString(), ", which is not free and pending"));
      }
      found->consumer = consumer;
      if (consumer == Pending::kReleased) found->release_rank = count - left;
    }
    return count;
  }

  // Returns how many ids there were.
  uint64_t SkipIdempotency() {
    decoder_.TakeLength();  // for how long, and how many, are kept
    decoder_.TakeLength();
    uint64_t ids = 0;
    for (uint64_t producers = decoder_.TakeLength(); producers > 0; --producers) {
      decoder_.TakeString();
      for (uint64_t left = decoder_.TakeLength(); left > 0; --left, ++ids) {
        decoder_.TakeString();
        TakeId();
      }
    }
    decoder_.TakeLength();  // statistics
    decoder_.TakeLength();
    return ids;
  }

  Decoder& decoder_;
  Input& input_;
  const uint8_t tag_;
  Sink& sink_;
  uint64_t length_ = 0;
  StreamId first_;
  std::vector<Item> master_fields_;
  std::vector<Item> entry_;
  std::vector<std::string_view> words_;
};

}  // namespace

std::string_view ReadStream(Decoder& decoder, uint8_t tag, Sink& sink) {
  return StreamReader(decoder, tag, sink).Read();
}

int VersionFor(const StreamState& state, uint64_t length, StreamId first) {
  int version = kBaseVersion;
  const auto need = [&](int least, bool needed) {
    if (needed) version = std::max(version, least);
  };
  need(kStreamCountersVersion, state.entries_added != length || state.max_deleted != StreamId{});
  for (const Group& group : state.groups) {
    const auto guess = GuessEntriesRead(group.last_delivered, length, first, state.last_id);
    need(kStreamCountersVersion, group.entries_read != guess);
    for (const StreamState::Consumer& consumer : group.consumers) {
      need(kActiveTimeVersion, consumer.active != consumer.seen);
    }
    for (const Pending& pending : group.pending) {
      need(kNewestVersion, pending.consumer == Pending::kReleased);
    }
  }
  return version;
}

uint8_t StreamTagFor(int version) {
  if (version == kNewestVersion) return kStream5;
  if (version >= kActiveTimeVersion) return kStream3;
  return version >= kStreamCountersVersion ? kStream2 : kStream1;
}

StreamWriter::StreamWriter(Output& out, int version, uint64_t length, uint64_t node_entries)
    : out_(out), tag_(StreamTagFor(version)), length_(length), node_entries_(node_entries) {
  WriteLength(out, (length + node_entries - 1) / node_entries);
}

void StreamWriter::BeginNode(StreamId id, Names words) {
  master_ = id;
  master_fields_.clear();
  node_.Clear();
  node_.Add(static_cast<int64_t>(std::min(node_entries_, length_ - written_)));
  node_.Add(0);
  node_.Add(std::ssize(words) / 2);
  for (size_t i = 0; i < words.size(); i += 2) node_.Add(master_fields_.emplace_back(words[i]));
  node_.Add(0);
}

void StreamWriter::AddEntry(StreamId id, Names words) {
  if (written_ == 0) first_ = id;
  if (written_ % node_entries_ == 0) BeginNode(id, words);
  const int64_t fields = std::ssize(words) / 2;
  bool same = fields == std::ssize(master_fields_);
  for (int64_t i = 0; same && i < fields; ++i) same = words[2 * i] == master_fields_[i];

  node_.Add(same ? kEntrySameFields : 0);
  node_.Add(static_cast<int64_t>(id.ms - master_.ms));
  node_.Add(static_cast<int64_t>(id.seq - master_.seq));
  if (!same) node_.Add(fields);
  for (size_t i = same ? 1 : 0; i < words.size(); i += same ? 2 : 1) node_.Add(words[i]);
  node_.Add(same ? 3 + fields : 4 + 2 * fields);

  ++written_;
  if (written_ % node_entries_ == 0 || written_ == length_) {
    WriteLength(out_, kRawIdBytes);
    WriteRaw(out_, master_);
    WriteString(out_, node_.Finish());
  }
}

void StreamWriter::WriteId(StreamId id) {
  WriteLength(out_, id.ms);
  WriteLength(out_, id.seq);
}

void StreamWriter::Finish(const StreamState& state) {
  WriteLength(out_, length_);
  WriteId(state.last_id);
  if (tag_ >= kStream2) {
    WriteId(first_);
    WriteId(state.max_deleted);
    WriteLength(out_, state.entries_added);
  }
  WriteLength(out_, state.groups.size());
  for (const Group& group : state.groups) WriteGroup(group);
  if (tag_ < kStream4) return;
  // No idempotency ids, and none ever added or refused.
  for (const uint64_t number : {kIdempotencyDefault, kIdempotencyDefault, 0UL, 0UL, 0UL}) {
    WriteLength(out_, number);
  }
}

void StreamWriter::WriteGroup(const Group& group) {
  WriteString(out_, group.name);
  WriteId(group.last_delivered);
  if (tag_ >= kStream2) WriteLength(out_, group.entries_read.value_or(kUnknownCount));
  std::vector<std::vector<StreamId>> owned(group.consumers.size());
  WriteLength(out_, group.pending.size());
  for (const Pending& pending : group.pending) {
    WriteRaw(out_, pending.id);
    out_.WriteLittle(pending.delivered);
    WriteLength(out_, pending.deliveries);
    if (pending.consumer != Pending::kReleased) owned[pending.consumer].push_back(pending.id);
  }
  WriteLength(out_, group.consumers.size());
  for (size_t i = 0; i < group.consumers.size(); ++i) {
    WriteString(out_, group.consumers[i].name);
    out_.WriteLittle(group.consumers[i].seen);
    if (tag_ >= kStream3) out_.WriteLittle(group.consumers[i].active);
    WriteLength(out_, owned[i].size());
    for (const StreamId id : owned[i]) WriteRaw(out_, id);
  }
  if (tag_ < kStream5) return;
  const std::vector<Pending> released = group.Released();
  WriteLength(out_, released.size());
  for (const Pending& pending : released) WriteRaw(out_, pending.id);
}

}  // namespace scoria::dump::rdb
