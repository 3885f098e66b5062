// One key's records, from its container.

#include <algorithm>

#include "dump/export.h"
#include "types/hash_value.h"
#include "types/key_type.h"
#include "types/list_value.h"
#include "types/set_value.h"
#include "types/sorted_set_value.h"
#include "types/stream_value.h"
#include "types/string_value.h"

namespace scoria::dump {
namespace {

StreamState::Group ReadGroup(std::string_view name, const StreamGroup& stored) {
  StreamState::Group group{std::string(name), stored.last_delivered(), stored.entries_read()};
  stored.ForEachConsumer([&](std::string_view consumer, const ConsumerState& state) {
    group.consumers.push_back({std::string(consumer), state.seen, state.active});
    return true;
  });
  stored.ForEachPending({}, [&](StreamId id, const Pending& pending) {
    group.pending.push_back({id, pending.delivered, static_cast<uint64_t>(pending.deliveries)});
    if (!pending.consumer) return true;
    const auto owner = std::ranges::lower_bound(group.consumers, *pending.consumer, std::less{},
                                                &StreamState::Consumer::name);
    if (owner == group.consumers.end()) RaiseDamaged("a pending entry has no consumer");
    group.pending.back().consumer = owner - group.consumers.begin();
    return true;
  });
  uint32_t rank = 0;
  for (const StreamId id : stored.Released()) group.Find(id)->release_rank = rank++;
  return group;
}

void Give(const StreamValue& stream, Sink& sink) {
  const StreamHistory& history = stream.history();
  StreamState state{history.last_id, history.max_deleted_id, history.entries_added};
  stream.ForEachGroup([&](std::string_view name, StreamGroup& group) {
    state.groups.push_back(ReadGroup(name, group));
    return true;
  });
  sink.SetStreamState(std::move(state));
  std::vector<std::string_view> words;
  stream.ForEach({}, [&](const StreamEntryView& entry) {
    words.clear();
    for (const auto& [field, value] : entry.fields) words.insert(words.end(), {field, value});
    sink.AddEntry(entry.id, words);
    return true;
  });
}

void Give(const StringValue& string, Sink& sink) {
  std::string scratch;
  sink.Add({string.View(scratch)});
}

void Give(const ListValue& list, Sink& sink) {
  list.ForEach([&](std::string_view element) {
    sink.Add({element});
    return true;
  });
}

void Give(const MemberTable& members, Sink& sink) {
  members.ForEach([&](const Member& member) {
    sink.Add({.bytes = member.name, .value = member.value, .deadline = member.deadline});
    return true;
  });
}

void Give(const SortedSetValue& set, Sink& sink) {
  set.ForEach([&](std::string_view member, double score) {
    sink.Add({.bytes = member, .score = score});
    return true;
  });
}

template <class Container>
bool Export(Container container, Sink& sink) {
  const Entry& entry = container.entry();
  // Opening a hash whose fields have all expired removes it.
  if (!entry.exists()) return false;
  const store::Header& header = entry.header();
  const bool wanted =
      sink.BeginKey({.db = entry.edit().db(),
                     .name = entry.key(),
                     .type = ToKeyType(header.type),
                     .deadline = header.deadline,
                     .size = header.type == store::Type::kString ? 1 : container.size(),
                     .field_deadline = header.field_deadline});
  if (wanted) {
    Give(container, sink);
    sink.EndKey();
  }
  return true;
}

}  // namespace

bool ExportKey(Edit& edit, std::string_view name, Sink& sink) {
  Entry entry(edit, name);
  switch (entry.header().type) {
    case store::Type::kString:
      return Export(StringValue(std::move(entry)), sink);
    case store::Type::kList:
      return Export(ListValue(std::move(entry)), sink);
    case store::Type::kSet:
      return Export(ValueOrRaise(SetValue::Open(std::move(entry))), sink);
    case store::Type::kZSet:
      return Export(SortedSetValue(std::move(entry)), sink);
    case store::Type::kHash:
      return Export(ValueOrRaise(HashValue::Open(std::move(entry))), sink);
    case store::Type::kStream:
      return Export(StreamValue(std::move(entry)), sink);
  }
  RaiseDamaged("a key has an unknown type");
}

}  // namespace scoria::dump
