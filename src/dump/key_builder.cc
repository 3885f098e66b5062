#include "dump/key_builder.h"

#include <cmath>

#include "types/deadlines.h"
#include "types/hash_value.h"
#include "types/set_value.h"
#include "types/string_value.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

// Counters are signed in replies.
uint64_t CheckedCount(uint64_t count) {
  if (count > INT64_MAX) Reject("a stream's counter is out of range");
  return count;
}

void BuildGroup(const StreamState::Group& from, StreamGroup& group) {
  group.MoveTo(from.last_delivered,
               from.entries_read ? std::optional(CheckedCount(*from.entries_read)) : std::nullopt);
  for (const StreamState::Consumer& consumer : from.consumers) {
    group.PutConsumer(consumer.name, consumer.seen, consumer.active);
  }
  const auto put = [&](const StreamState::Pending& pending, std::optional<std::string_view> owner) {
    const auto deliveries = static_cast<int64_t>(CheckedCount(pending.deliveries));
    group.PutPending(pending.id, {owner, pending.delivered, deliveries});
  };
  for (const StreamState::Pending& pending : from.pending) {
    if (pending.consumer != StreamState::Pending::kReleased) {
      put(pending, from.consumers[pending.consumer].name);
    }
  }
  for (const StreamState::Pending& pending : from.Released()) put(pending, std::nullopt);
}

}  // namespace

KeyBuilder::KeyBuilder(Edit& edit, const Key& key)
    : type_(key.type), deadline_(key.deadline), entry_(edit, key.name) {
  entry_.Erase();
  switch (type_) {
    case KeyType::kString:
      break;
    case KeyType::kList:
      list_.emplace(edit);
      break;
    case KeyType::kSet:
      members_.emplace(SetValue::Replacing(entry_, deadline_));
      break;
    case KeyType::kHash:
      members_.emplace(HashValue::Replacing(entry_, deadline_));
      break;
    case KeyType::kSortedSet:
      sorted_set_.emplace(edit, SortedSetBuilder::Members::kMayRepeat);
      break;
    case KeyType::kStream:
      stream_.emplace(entry_);
      break;
  }
}

void KeyBuilder::Add(const Element& element) {
  ++added_;
  if (members_) {
    AddField(element);
  } else if (list_) {
    list_->Append(element.bytes);
  } else if (sorted_set_) {
    if (std::isnan(element.score)) Reject("a score is not a number");
    sorted_set_->Add(element.bytes, element.score);
  } else {
    if (added_ > 1) Reject("a string has more than one value");
    if (element.bytes.size() > StringValue::kMaxSize)
      Reject("a string is over the limit of 512 MB");
    StringValue string(entry_);
    string.Assign(element.bytes, deadline_);
    entry_ = string.entry();
  }
}

void KeyBuilder::AddField(const Element& element) {
  if (element.deadline > HashValue::kMaxDeadline) Reject("a field's deadline is out of range");
  if (HasPassed(entry_.edit(), element.deadline)) return;
  const Member member{element.bytes, element.value, element.deadline};
  if (seen_members_.Add(member.name)) {
    members_->Append(member);
  } else if (!members_->Put(member)) {
    Reject(Cat("the member ", Quoted(element.bytes.substr(0, 60)), " occurs twice"));
  }
}

void KeyBuilder::AddEntry(StreamId id, Names words) {
  if (id <= stream_->history().last_id)
    Reject(Cat("the entry ", id.ToString(), " is out of order"));
  if (words.empty() || words.size() % 2 != 0) {
    Reject(Cat("the entry ", id.ToString(), " does not have fields and values in pairs"));
  }
  fields_.clear();
  for (size_t i = 0; i < words.size(); i += 2) fields_.emplace_back(words[i], words[i + 1]);
  stream_->Append(id, fields_);
}

void KeyBuilder::FinishStream() {
  CheckStreamState(state_);
  const StreamId top = stream_->history().last_id;
  if (state_.last_id == StreamId{}) state_.last_id = top;
  if (state_.last_id < top) Reject("a stream has an entry beyond its last ID");
  stream_->SetHistory({state_.last_id, state_.max_deleted,
                       std::max(CheckedCount(state_.entries_added), stream_->size())});
  for (const StreamState::Group& group : state_.groups) {
    BuildGroup(group, *stream_->CreateGroup(group.name));
  }
  stream_->Save();
  if (deadline_ != 0) stream_->entry().SetDeadline(deadline_);
}

bool KeyBuilder::Finish() {
  if (stream_) {
    FinishStream();
    return true;
  }
  if (members_) {
    members_->Save();
    return !members_->empty();
  }
  if (list_) list_->SaveTo(entry_, deadline_);
  if (sorted_set_) {
    sorted_set_->SaveAs(entry_, deadline_);
    if (sorted_set_->saw_repeat()) Reject("a member occurs twice");
  }
  return entry_.exists();
}

}  // namespace scoria::dump
