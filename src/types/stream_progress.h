#pragma once

#include "types/stream_value.h"

namespace scoria {

// Works out how many of a stream's entries lie before and after a group's position, from the
// stream's counters alone. An answer is nullopt where deletions have made that impossible.
class StreamProgress {
 public:
  explicit StreamProgress(const StreamValue& stream)
      : history_(stream.history()), length_(stream.size()), first_(stream.first_id()) {}

  // The group's count of entries read, once it has also been given `next`.
  std::optional<uint64_t> ReadAfter(const StreamGroup& group, StreamId next) const;
  // The entries that the group has yet to be given.
  std::optional<int64_t> Lag(const StreamGroup& group) const;

 private:
  // Whether the group's own count still holds: nothing ahead of it has been deleted.
  bool CountHolds(const StreamGroup& group) const;
  // The entries ever added up to and including `id`.
  std::optional<uint64_t> AddedThrough(StreamId id) const;

  StreamHistory history_;
  uint64_t length_;
  StreamId first_;
};

}  // namespace scoria
