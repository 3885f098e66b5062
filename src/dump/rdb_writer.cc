#include "dump/rdb_writer.h"

#include <algorithm>

#include "absl/strings/str_format.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::dump::rdb {
namespace {

constexpr uint64_t kMaxNodeEntries = 100;
constexpr uint64_t kMaxNodeBytes = uint64_t{16} << 20;

}  // namespace

bool Survey::BeginKey(const Key& key) {
  length_ = 0;
  return key.type == KeyType::kStream ||
         (key.field_deadline != 0 && version_ < kFieldDeadlinesVersion);
}

void Survey::Add(const Element& element) {
  if (element.deadline != 0) Need(kFieldDeadlinesVersion);
}

void Survey::AddEntry(StreamId id, Names words) {
  if (length_++ == 0) first_ = id;
  uint64_t bytes = 0;
  for (const std::string_view word : words) {
    bytes += word.size() + 1;
    if (ListpackWriter::NeedsNewestReader(word)) Need(kNewestVersion);
  }
  largest_entry_ = std::max(largest_entry_, bytes);
}

void Survey::EndKey() {
  if (state_) Need(VersionFor(*state_, length_, first_));
  state_.reset();
}

uint64_t Survey::node_entries() const {
  return std::clamp<uint64_t>(kMaxNodeBytes / largest_entry_, 1, kMaxNodeEntries);
}

Writer::Writer(Output& out, const Survey& survey, Form form)
    : out_(out), survey_(survey), form_(form) {
  if (form == Form::kFile) out.Write(Cat(kRedisMagic, absl::StrFormat("%04d", survey.version())));
}

uint8_t Writer::TagOf(const Key& key) const {
  switch (key.type) {
    case KeyType::kString:
      return kString;
    case KeyType::kList:
      return kList;
    case KeyType::kSet:
      return kSet;
    case KeyType::kSortedSet:
      return kZSet;
    case KeyType::kHash:
      return key.field_deadline != 0 && survey_.version() >= kFieldDeadlinesVersion ? kHashExpiring
                                                                                    : kHash;
    case KeyType::kStream:
      break;
  }
  return StreamTagFor(survey_.version());
}

bool Writer::BeginKey(const Key& key) {
  key_ = key;
  tag_ = TagOf(key);
  written_ = 0;
  const bool named = form_ == Form::kFile;
  if (named && std::exchange(db_, key.db) != key.db) {
    out_.WriteByte(kSelect);
    WriteLength(out_, key.db);
  }
  if (named && key.deadline != 0) {
    out_.WriteByte(kDeadline);
    out_.WriteLittle(key.deadline);
  }
  out_.WriteByte(tag_);
  if (named) WriteString(out_, key.name);
  if (tag_ == kHashExpiring) out_.WriteLittle(key.field_deadline);
  if (key.type == KeyType::kStream) {
    stream_.emplace(out_, survey_.version(), key.size, survey_.node_entries());
  } else if (key.type != KeyType::kString) {
    WriteLength(out_, key.size);
  }
  return true;
}

void Writer::Add(const Element& element) {
  ++written_;
  if (tag_ == kHashExpiring) {
    WriteLength(out_, element.deadline == 0 ? 0 : element.deadline - key_.field_deadline + 1);
  }
  WriteString(out_, element.bytes);
  if (key_.type == KeyType::kHash) WriteString(out_, element.value);
  if (key_.type == KeyType::kSortedSet) out_.WriteLittle(element.score);
}

void Writer::AddEntry(StreamId id, Names words) {
  ++written_;
  stream_->AddEntry(id, words);
}

void Writer::EndKey() {
  if (written_ != key_.size) {
    RaiseDamaged(Cat("the size of ", Quoted(key_.name), " differs from its elements"));
  }
  if (key_.type == KeyType::kStream) stream_->Finish(state_);
}

void Writer::AddLibrary(std::string_view source) {
  out_.WriteByte(kLibrary);
  WriteString(out_, source);
}

void Writer::Finish() {
  if (form_ == Form::kPayload) return WriteFooter(out_, survey_.version());
  out_.WriteByte(kEnd);
  out_.WriteLittle(out_.Crc());
  out_.Flush();
}

}  // namespace scoria::dump::rdb
