#include "dump/native_format.h"

#include "dump.pb.h"
#include "dump/zstd_frame.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::dump::native {
namespace {

using Pending = StreamState::Pending;
using Record = proto::DumpRecord;

constexpr uint16_t kVersion = 1;
// A record ends at about this size, with each element counted as a few bytes more than it has.
constexpr size_t kRecordBytes = size_t{256} << 10;
constexpr size_t kElementOverhead = 32;

static_assert(Record::STREAM - Record::STRING == static_cast<int>(KeyType::kStream));

void Encode(StreamId id, proto::DumpEntryId& out) {
  out.set_ms(id.ms);
  out.set_sequence(id.seq);
}

StreamId Decode(const proto::DumpEntryId& id) { return {id.ms(), id.sequence()}; }

void Encode(const StreamState::Group& group, proto::DumpStream::Group& out) {
  out.set_name(group.name);
  Encode(group.last_delivered, *out.mutable_last_delivered());
  if (group.entries_read) out.set_entries_read(*group.entries_read);
  for (const StreamState::Consumer& consumer : group.consumers) {
    auto& added = *out.add_consumers();
    added.set_name(consumer.name);
    added.set_seen(consumer.seen);
    added.set_active(consumer.active);
  }
  for (const Pending& pending : group.pending) {
    auto& added = *out.add_pending();
    Encode(pending.id, *added.mutable_id());
    added.set_delivered(pending.delivered);
    added.set_deliveries(pending.deliveries);
    added.set_release_rank(pending.release_rank);
    if (pending.consumer != Pending::kReleased) added.set_consumer(pending.consumer);
  }
}

StreamState Decode(const proto::DumpStream& stream) {
  StreamState state{Decode(stream.last_id()), Decode(stream.max_deleted()), stream.entries_added()};
  for (const auto& stored : stream.groups()) {
    StreamState::Group group{stored.name(), Decode(stored.last_delivered())};
    if (stored.has_entries_read()) group.entries_read = stored.entries_read();
    for (const auto& consumer : stored.consumers()) {
      group.consumers.push_back({consumer.name(), consumer.seen(), consumer.active()});
    }
    for (const auto& pending : stored.pending()) {
      group.pending.push_back({Decode(pending.id()), pending.delivered(), pending.deliveries(),
                               pending.has_consumer() ? pending.consumer() : Pending::kReleased,
                               pending.release_rank()});
    }
    state.groups.push_back(std::move(group));
  }
  return state;
}

// A cleared message keeps its strings, to save allocations. That must not pile up long ones.
void Recycle(Record& record, size_t bytes, size_t& bytes_since_renewal) {
  constexpr size_t kRenewalBytes = size_t{8} << 20;
  record.Clear();
  bytes_since_renewal += bytes;
  if (bytes_since_renewal < kRenewalBytes) return;
  Record().Swap(&record);
  bytes_since_renewal = 0;
}

class Writer final : public FileWriter {
 public:
  explicit Writer(Output& out) : out_(out), frame_(out) {
    out.Write(kMagic);
    out.WriteLittle(kVersion);
  }

  bool BeginKey(const Key& key) override {
    type_ = key.type;
    record_.set_kind(static_cast<Record::Kind>(Record::STRING + static_cast<int>(key.type)));
    record_.set_db(key.db);
    record_.mutable_name()->assign(key.name);
    record_.set_deadline(key.deadline);
    return true;
  }

  void Add(const Element& element) override {
    MakeRoom(element.bytes.size() + element.value.size());
    record_.add_elements()->assign(element.bytes);
    if (type_ == KeyType::kSortedSet) record_.add_scores(element.score);
    if (type_ == KeyType::kHash) {
      record_.add_values()->assign(element.value);
      record_.add_deadlines(element.deadline);
    }
  }

  void AddEntry(StreamId id, Names words) override {
    size_t bytes = 0;
    for (const std::string_view word : words) bytes += word.size() + kElementOverhead;
    MakeRoom(bytes);
    proto::DumpEntry& entry = *record_.add_entries();
    entry.set_ms(id.ms);
    entry.set_sequence(id.seq);
    for (const std::string_view word : words) entry.add_words()->assign(word);
  }

  void SetStreamState(StreamState state) override {
    proto::DumpStream& stream = *record_.mutable_stream();
    Encode(state.last_id, *stream.mutable_last_id());
    Encode(state.max_deleted, *stream.mutable_max_deleted());
    stream.set_entries_added(state.entries_added);
    for (const StreamState::Group& group : state.groups) Encode(group, *stream.add_groups());
  }

  void EndKey() override { Emit(); }

  void AddLibrary(std::string_view source) override {
    record_.set_kind(Record::LIBRARY);
    record_.mutable_name()->assign(source);
    Emit();
  }

  void Finish() override {
    record_.set_kind(Record::END);
    Emit();
    records_.Flush();
    frame_.Finish();
    out_.Flush();
  }

 private:
  void MakeRoom(size_t bytes) {
    if (record_bytes_ != 0 && record_bytes_ + bytes > kRecordBytes) {
      record_.set_more(true);
      Emit();
      record_.set_kind(Record::CONTINUATION);
    }
    record_bytes_ += bytes + kElementOverhead;
  }

  void Emit() {
    if (!record_.SerializeToString(&encoded_) || encoded_.size() > Input::kMaxRun) {
      Raise(absl::ResourceExhaustedError("a record of the dump would be over the limit of 1 GB"));
    }
    records_.WriteLittle(static_cast<uint32_t>(encoded_.size()));
    records_.Write(encoded_);
    Recycle(record_, encoded_.size(), recycled_bytes_);
    record_bytes_ = 0;
  }

  Output& out_;
  FrameWriter frame_;
  Output records_{[this](std::string_view bytes) { frame_.Write(bytes); }};
  KeyType type_ = KeyType::kString;
  Record record_;
  size_t record_bytes_ = 0;
  size_t recycled_bytes_ = 0;
  std::string encoded_;
};

class Reader {
 public:
  Reader(Input& records, Destination& destination) : records_(records), destination_(destination) {}

  void Read() {
    while (Next() != Record::END) {
      if (record_.kind() == Record::LIBRARY) {
        destination_.AddLibrary(record_.name());
      } else if (record_.kind() >= Record::STRING && record_.kind() <= Record::STREAM) {
        ReadKey();
      } else {
        Reject(Cat("a record of kind ", record_.kind(), " is unknown or out of place"));
      }
    }
  }

 private:
  Record::Kind Next() {
    const std::string_view bytes = records_.Take(records_.TakeLittle<uint32_t>());
    Recycle(record_, bytes.size(), recycled_bytes_);
    if (!record_.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      Reject("a record is damaged");
    }
    return record_.kind();
  }

  void ReadKey() {
    name_ = record_.name();
    const auto type = static_cast<KeyType>(record_.kind() - Record::STRING);
    const bool wanted = destination_.BeginKeyIn(
        record_.db(), {.name = name_, .type = type, .deadline = record_.deadline()});
    if (wanted && type == KeyType::kStream) destination_.SetStreamState(Decode(record_.stream()));
    while (true) {
      if (wanted) type == KeyType::kStream ? GiveEntries() : GiveElements(type);
      if (!record_.more()) break;
      if (Next() != Record::CONTINUATION) Reject(Cat("a value is incomplete", KeyNote(name_)));
    }
    if (wanted) destination_.EndKey();
  }

  void GiveElements(KeyType type) {
    const int count = record_.elements_size();
    const int fields = type == KeyType::kHash ? count : 0;
    const int scores = type == KeyType::kSortedSet ? count : 0;
    if (record_.values_size() != fields || record_.deadlines_size() != fields ||
        record_.scores_size() != scores) {
      Reject(Cat("a record's lists differ in length", KeyNote(name_)));
    }
    for (int i = 0; i < count; ++i) {
      Element element{record_.elements(i)};
      if (scores != 0) element.score = record_.scores(i);
      if (fields != 0) element.value = record_.values(i);
      if (fields != 0) element.deadline = record_.deadlines(i);
      destination_.Add(element);
    }
  }

  void GiveEntries() {
    for (const proto::DumpEntry& entry : record_.entries()) {
      words_.assign(entry.words().begin(), entry.words().end());
      destination_.AddEntry({entry.ms(), entry.sequence()}, words_);
    }
  }

  Input& records_;
  Destination& destination_;
  Record record_;
  size_t recycled_bytes_ = 0;
  std::string name_;
  std::vector<std::string_view> words_;
};

}  // namespace

std::unique_ptr<FileWriter> NewWriter(Output& out) { return std::make_unique<Writer>(out); }

void ReadFile(Input& input, Destination& destination) {
  input.Take(kMagic.size());
  if (const auto version = input.TakeLittle<uint16_t>(); version != kVersion) {
    Reject(Cat("the dump has version ", version, ", and this scoria reads version ", kVersion));
  }
  FrameReader frame(input);
  Input records([&](char* buffer, size_t size) { return frame.Read(buffer, size); }, std::nullopt);
  Reader(records, destination).Read();
  if (!records.AtEnd() || !input.AtEnd()) Reject("bytes follow the end of the dump");
}

}  // namespace scoria::dump::native
