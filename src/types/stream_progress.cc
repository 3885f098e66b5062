#include "types/stream_progress.h"

namespace scoria {

bool StreamProgress::CountHolds(const StreamGroup& group) const {
  const StreamId deleted = history_.max_deleted_id;
  return group.entries_read() && (deleted == StreamId{} || deleted < group.last_delivered());
}

std::optional<uint64_t> StreamProgress::AddedThrough(StreamId id) const {
  if (id != StreamId{} && id < history_.max_deleted_id) return std::nullopt;
  if (id == history_.last_id) return history_.entries_added;
  if (id > first_ || history_.max_deleted_id >= first_) return std::nullopt;
  return history_.entries_added - length_ + (id == first_ ? 1 : 0);
}

std::optional<uint64_t> StreamProgress::ReadAfter(const StreamGroup& group, StreamId next) const {
  if (CountHolds(group) && group.last_delivered() >= first_) return *group.entries_read() + 1;
  return AddedThrough(next);
}

std::optional<int64_t> StreamProgress::Lag(const StreamGroup& group) const {
  if (length_ == 0) return 0;
  if (group.last_delivered() < first_ && history_.max_deleted_id < first_) return length_;
  const std::optional<uint64_t> read =
      CountHolds(group) ? group.entries_read() : AddedThrough(group.last_delivered());
  if (!read) return std::nullopt;
  return static_cast<int64_t>(history_.entries_added - *read);
}

}  // namespace scoria
