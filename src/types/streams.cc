// Adding, reading and removing a stream's entries.

#include "scoria/streams.h"

#include <algorithm>

#include "types/errors.h"
#include "types/stream_value.h"

namespace scoria {
namespace {

absl::StatusOr<StreamId> ChooseId(Edit& edit, StreamId last, const XAddOptions& options) {
  const std::optional<StreamId> least = last.Next();
  if (!least) {
    return absl::OutOfRangeError(
        "The stream has exhausted the last possible ID, unable to add more items");
  }
  if (!options.ms) return std::max(*least, StreamId{static_cast<uint64_t>(edit.now()), 0});
  const StreamId id{*options.ms, options.seq.value_or(*options.ms == last.ms ? least->seq : 0)};
  if (id > last) return id;
  return errors::Invalid(
      "The ID specified in XADD is equal or smaller than the target stream top item");
}

absl::Status CheckSetId(const StreamValue& stream, StreamId id, const XSetIdOptions& options) {
  if (!stream.exists()) return errors::NoSuchKey();
  if (id < stream.history().max_deleted_id) {
    return errors::Invalid(
        "The ID specified in XSETID is smaller than current max_deleted_entry_id");
  }
  if (id < stream.top_id()) {
    return errors::Invalid("The ID specified in XSETID is smaller than the target stream top item");
  }
  if (options.entries_added && *options.entries_added < stream.size()) {
    return errors::Invalid(
        "The entries_added specified in XSETID is smaller than the target stream length");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<StreamId>> Streams::XAdd(std::string_view key,
                                                      absl::Span<const NameValue> fields,
                                                      const XAddOptions& options) {
  if (fields.empty()) return errors::WrongArity();
  if (options.ms == uint64_t{0} && options.seq == uint64_t{0}) {
    return errors::Invalid("The ID specified in XADD must be greater than 0-0");
  }
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::optional<StreamId>> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    if (!stream.exists() && !options.create) return std::nullopt;
    SCORIA_ASSIGN_OR_RETURN(const StreamId id, ChooseId(edit, stream.history().last_id, options));
    stream.Append(id, fields);
    const bool trimmed = options.trim && stream.Trim(*options.trim) > 0;
    stream.Save();
    stream.entry().Notify(EventClass::kStream, "xadd");
    if (trimmed) stream.entry().Notify(EventClass::kStream, "xtrim");
    return id;
  });
}

absl::StatusOr<uint64_t> Streams::XLen(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const StreamValue stream, StreamValue::Open(edit, key));
    return stream.size();
  });
}

absl::StatusOr<std::vector<StreamEntry>> Streams::XRange(std::string_view key,
                                                         const StreamRange& range) {
  std::vector<StreamEntry> entries;
  SCORIA_RETURN_IF_ERROR(XRangeEach(key, range, [&](const StreamEntryView& entry) {
    entries.emplace_back(entry);
    return true;
  }));
  return entries;
}

absl::Status Streams::XRangeEach(std::string_view key, const StreamRange& range,
                                 StreamVisitor visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const StreamValue stream, StreamValue::Open(edit, key));
    stream.ForEach(range, visit);
    return absl::OkStatus();
  });
}

absl::StatusOr<uint64_t> Streams::XTrim(std::string_view key, const StreamTrim& trim) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    const uint64_t removed = stream.Trim(trim);
    if (removed > 0) {
      stream.Save();
      stream.entry().Notify(EventClass::kStream, "xtrim");
    }
    return removed;
  });
}

absl::StatusOr<uint64_t> Streams::XDel(std::string_view key, StreamIds ids) {
  SCORIA_ASSIGN_OR_RETURN(const auto outcomes, XDelEx(key, ids, StreamRefs::kKeep));
  return std::ranges::count(outcomes, StreamDeletion::kDeleted);
}

absl::StatusOr<std::vector<StreamDeletion>> Streams::XDelEx(std::string_view key, StreamIds ids,
                                                            StreamRefs refs) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<StreamDeletion>> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    const uint64_t size_before = stream.size();
    std::vector<StreamDeletion> outcomes;
    for (const StreamId id : ids) outcomes.push_back(stream.Delete(id, refs));
    if (stream.exists()) stream.Save();
    if (stream.size() != size_before) stream.entry().Notify(EventClass::kStream, "xdel");
    return outcomes;
  });
}

absl::Status Streams::XSetId(std::string_view key, StreamId last_id, const XSetIdOptions& options) {
  if (last_id < options.max_deleted) {
    return errors::Invalid(
        "The ID specified in XSETID is smaller than the provided max_deleted_entry_id");
  }
  return Write(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    SCORIA_RETURN_IF_ERROR(CheckSetId(stream, last_id, options));
    StreamHistory history = stream.history();
    history.last_id = last_id;
    history.entries_added = options.entries_added.value_or(history.entries_added);
    if (options.max_deleted != StreamId{}) history.max_deleted_id = options.max_deleted;
    stream.SetHistory(history);
    stream.Save();
    stream.entry().Notify(EventClass::kStreamState, "xsetid");
    return absl::OkStatus();
  });
}

absl::StatusOr<StreamInfo> Streams::XInfo(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<StreamInfo> {
    SCORIA_ASSIGN_OR_RETURN(const StreamValue stream, StreamValue::Open(edit, key));
    if (!stream.exists()) return errors::NoSuchKey();
    return StreamInfo{.length = stream.size(),
                      .runs = stream.runs(),
                      .first_id = stream.first_id(),
                      .last_id = stream.history().last_id,
                      .max_deleted_id = stream.history().max_deleted_id,
                      .entries_added = stream.history().entries_added,
                      .groups = stream.group_count()};
  });
}

}  // namespace scoria
