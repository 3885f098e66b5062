// Creating, moving, describing and removing groups and their consumers.

#include <algorithm>

#include "types/errors.h"
#include "types/stream_errors.h"
#include "types/stream_progress.h"

namespace scoria {
namespace {

using std::chrono::milliseconds;

absl::StatusOr<StreamValue> OpenExisting(Edit& edit, std::string_view key,
                                         absl::Status (*missing)() = errors::NoStreamForGroup) {
  absl::StatusOr<StreamValue> stream = StreamValue::Open(edit, key);
  if (stream.ok() && !stream->exists()) return missing();
  return stream;
}

absl::StatusOr<StreamGroup*> NeedGroup(StreamValue& stream, std::string_view name) {
  if (StreamGroup* const group = stream.FindGroup(name)) return group;
  return errors::NoGroup(stream.entry().key(), name);
}

void SaveAndNotify(StreamValue& stream, std::string_view event) {
  stream.Save();
  stream.entry().Notify(EventClass::kStreamState, event);
}

void Place(const StreamValue& stream, StreamGroup& group, GroupPosition at) {
  const StreamHistory& history = stream.history();
  if (at.entries_read > history.entries_added) at.entries_read = history.entries_added;
  group.MoveTo(at.last_delivered.value_or(history.last_id), at.entries_read);
}

absl::Status Create(absl::StatusOr<StreamValue> stream, std::string_view name, GroupPosition at) {
  SCORIA_RETURN_IF_ERROR(stream.status());
  StreamGroup* const group = stream->CreateGroup(name);
  if (group == nullptr) {
    return absl::AlreadyExistsError("BUSYGROUP Consumer Group name already exists");
  }
  Place(*stream, *group, at);
  SaveAndNotify(*stream, "xgroup-create");
  return absl::OkStatus();
}

StreamConsumerInfo Describe(std::string_view name, const ConsumerState& state, Millis now) {
  StreamConsumerInfo info{.name = std::string(name),
                          .pending = state.pending,
                          .seen = Deadline(milliseconds(state.seen)),
                          .idle = IdleSince(state.seen, now)};
  if (state.active != -1) {
    info.active = Deadline(milliseconds(state.active));
    info.inactive = IdleSince(state.active, now);
  }
  return info;
}

}  // namespace

absl::Status Streams::XGroupCreate(std::string_view key, std::string_view group, GroupPosition at) {
  return Write(context_, {key},
               [&](Edit& edit) { return Create(OpenExisting(edit, key), group, at); });
}

absl::Status Streams::XGroupCreateWithStream(std::string_view key, std::string_view group,
                                             GroupPosition at) {
  return Write(context_, {key},
               [&](Edit& edit) { return Create(StreamValue::Open(edit, key), group, at); });
}

absl::Status Streams::XGroupSetId(std::string_view key, std::string_view name, GroupPosition at) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, OpenExisting(edit, key));
    SCORIA_ASSIGN_OR_RETURN(StreamGroup* const group, NeedGroup(stream, name));
    Place(stream, *group, at);
    SaveAndNotify(stream, "xgroup-setid");
    return absl::OkStatus();
  });
}

absl::StatusOr<bool> Streams::XGroupDestroy(std::string_view key, std::string_view group) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, OpenExisting(edit, key));
    if (!stream.DestroyGroup(group)) return false;
    SaveAndNotify(stream, "xgroup-destroy");
    return true;
  });
}

absl::StatusOr<bool> Streams::XGroupCreateConsumer(std::string_view key, StreamConsumer consumer) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, OpenExisting(edit, key));
    SCORIA_ASSIGN_OR_RETURN(StreamGroup* const group, NeedGroup(stream, consumer.group));
    if (group->FindConsumer(consumer.name)) return false;
    stream.Greet(*group, consumer.name);
    stream.Save();
    return true;
  });
}

absl::StatusOr<uint64_t> Streams::XGroupDelConsumer(std::string_view key, StreamConsumer consumer) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, OpenExisting(edit, key));
    SCORIA_ASSIGN_OR_RETURN(StreamGroup* const group, NeedGroup(stream, consumer.group));
    const std::optional<ConsumerState> state = group->FindConsumer(consumer.name);
    if (!state) return 0;
    group->DeleteConsumer(consumer.name);
    SaveAndNotify(stream, "xgroup-delconsumer");
    return state->pending;
  });
}

absl::StatusOr<bool> Streams::XGroupExists(std::string_view key, std::string_view group) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    return stream.FindGroup(group) != nullptr;
  });
}

absl::StatusOr<std::vector<StreamGroupInfo>> Streams::XInfoGroups(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<StreamGroupInfo>> {
    SCORIA_ASSIGN_OR_RETURN(const StreamValue stream, OpenExisting(edit, key, errors::NoSuchKey));
    const StreamProgress progress(stream);
    std::vector<StreamGroupInfo> groups;
    stream.ForEachGroup([&](std::string_view name, const StreamGroup& group) {
      groups.push_back({.name = std::string(name),
                        .consumers = group.consumer_count(),
                        .pending = group.pending_count(),
                        .released = group.released_count(),
                        .last_delivered = group.last_delivered(),
                        .entries_read = group.entries_read(),
                        .lag = progress.Lag(group)});
      return true;
    });
    return groups;
  });
}

absl::StatusOr<std::vector<StreamConsumerInfo>> Streams::XInfoConsumers(std::string_view key,
                                                                        std::string_view name) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<StreamConsumerInfo>> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, OpenExisting(edit, key, errors::NoSuchKey));
    SCORIA_ASSIGN_OR_RETURN(const StreamGroup* const group, NeedGroup(stream, name));
    std::vector<StreamConsumerInfo> consumers;
    group->ForEachConsumer([&](std::string_view consumer, const ConsumerState& state) {
      consumers.push_back(Describe(consumer, state, edit.now()));
      return true;
    });
    return consumers;
  });
}

}  // namespace scoria
