// Acknowledging, releasing, claiming and listing pending entries.

#include <algorithm>

#include "types/errors.h"
#include "types/stream_errors.h"
#include "types/stream_value.h"

namespace scoria {
namespace {

using std::chrono::milliseconds;

constexpr uint64_t kAutoClaimLooksPerEntry = 10;

absl::StatusOr<StreamGroup*> NeedKeyAndGroup(StreamValue& stream, std::string_view name) {
  if (StreamGroup* const group = stream.FindGroup(name)) return group;
  return errors::NoKeyOrGroup(stream.entry().key(), name);
}

int64_t DeliveriesOnRelease(int64_t deliveries, const XNackOptions& options) {
  using enum XNackOptions::Mode;
  if (options.deliveries) return *options.deliveries;
  if (options.mode == kFatal) return Pending::kMostDeliveries;
  return options.mode == kSilent && deliveries > 0 ? deliveries - 1 : deliveries;
}

Millis DeliveryTime(const XClaimOptions& options, Millis now) {
  if (const auto* const idle = std::get_if<milliseconds>(&options.delivered)) {
    return idle->count() < 0 || idle->count() > now ? now : now - idle->count();
  }
  const Millis time = std::get<Deadline>(options.delivered).time_since_epoch().count();
  return time < 0 || time > now ? now : time;
}

// Hands pending entries to one consumer.
class Claimant {
 public:
  Claimant(StreamValue& stream, StreamGroup& group, std::string_view name,
           const XClaimOptions& options)
      : stream_(stream),
        group_(group),
        name_(name),
        options_(options),
        now_(stream.entry().edit().now()) {
    stream.Greet(group, name);
  }

  // Takes the entry if it has been idle for long enough. If the stream no longer has it, drops it
  // from the pending list and returns false.
  bool Offer(StreamId id, const Pending& pending) {
    bool exists = false;
    stream_.ForEach({id, id, 1}, [&](const StreamEntryView& entry) {
      exists = true;
      if (pending.IdleFor(options_.min_idle, now_)) Take(entry, pending);
      return true;
    });
    if (!exists) group_.ErasePending(id);
    return exists;
  }

  std::vector<StreamEntry>& claimed() { return claimed_; }

 private:
  void Take(const StreamEntryView& entry, const Pending& pending) {
    const int64_t deliveries = options_.just_id ? pending.deliveries : pending.OneMoreDelivery();
    group_.PutPending(
        entry.id, {name_, DeliveryTime(options_, now_), options_.deliveries.value_or(deliveries)});
    group_.PutConsumer(name_, now_, now_);
    claimed_.emplace_back(options_.just_id ? StreamEntryView{entry.id} : entry);
  }

  StreamValue& stream_;
  StreamGroup& group_;
  const std::string_view name_;
  const XClaimOptions options_;
  const Millis now_;
  std::vector<StreamEntry> claimed_;
};

absl::Status CheckDeliveries(std::optional<int64_t> deliveries) {
  return deliveries.value_or(0) >= 0 ? absl::OkStatus() : errors::NegativeRetryCount();
}

}  // namespace

absl::StatusOr<uint64_t> Streams::XAck(std::string_view key, std::string_view name, StreamIds ids) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    StreamGroup* const group = stream.FindGroup(name);
    if (group == nullptr) return 0;
    uint64_t acknowledged = 0;
    for (const StreamId id : ids) acknowledged += group->ErasePending(id) ? 1 : 0;
    stream.Save();
    return acknowledged;
  });
}

absl::StatusOr<std::vector<StreamDeletion>> Streams::XAckDel(std::string_view key,
                                                             std::string_view name, StreamIds ids,
                                                             StreamRefs refs) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<StreamDeletion>> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    std::vector<StreamDeletion> outcomes(ids.size(), StreamDeletion::kMissing);
    StreamGroup* const group = stream.FindGroup(name);
    if (group == nullptr) return outcomes;
    const uint64_t size_before = stream.size();
    for (size_t at = 0; at < ids.size(); ++at) {
      if (!group->ErasePending(ids[at])) continue;
      const bool stays = stream.Delete(ids[at], refs) == StreamDeletion::kStillReferenced;
      outcomes[at] = stays ? StreamDeletion::kStillReferenced : StreamDeletion::kDeleted;
    }
    stream.Save();
    if (stream.size() != size_before) stream.entry().Notify(EventClass::kStream, "xdel");
    return outcomes;
  });
}

absl::StatusOr<uint64_t> Streams::XNack(std::string_view key, std::string_view name, StreamIds ids,
                                        const XNackOptions& options) {
  SCORIA_RETURN_IF_ERROR(CheckDeliveries(options.deliveries));
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(StreamGroup* const group, NeedKeyAndGroup(stream, name));
    uint64_t released = 0;
    for (const StreamId id : ids) {
      const std::optional<StreamGroup::Held> pending = group->FindPending(id);
      if (!pending && !(options.force && stream.Contains(id))) continue;
      group->PutPending(
          id, {.deliveries = DeliveriesOnRelease(pending ? pending->deliveries : 0, options)});
      ++released;
    }
    stream.Save();
    // For the readers that are blocked with CLAIM.
    if (released > 0) stream.entry().Notify(EventClass::kWakeOnly, "xnack");
    return released;
  });
}

absl::StatusOr<std::vector<StreamEntry>> Streams::XClaim(std::string_view key,
                                                         StreamConsumer consumer, StreamIds ids,
                                                         const XClaimOptions& options) {
  SCORIA_RETURN_IF_ERROR(CheckDeliveries(options.deliveries));
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<StreamEntry>> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(StreamGroup* const group, NeedKeyAndGroup(stream, consumer.group));
    if (options.last_id > group->last_delivered()) {
      group->MoveTo(options.last_id, group->entries_read());
    }
    Claimant claimant(stream, *group, consumer.name, options);
    for (const StreamId id : ids) {
      if (const std::optional<StreamGroup::Held> pending = group->FindPending(id)) {
        claimant.Offer(id, *pending);
      } else if (options.force) {
        claimant.Offer(id, {.deliveries = 1});
      }
    }
    stream.Save();
    return std::move(claimant.claimed());
  });
}

absl::StatusOr<AutoClaimed> Streams::XAutoClaim(std::string_view key, StreamConsumer consumer,
                                                const XAutoClaimOptions& options) {
  if (options.count == 0) return errors::Invalid("COUNT must be > 0");
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<AutoClaimed> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(StreamGroup* const group, NeedKeyAndGroup(stream, consumer.group));
    Claimant claimant(stream, *group, consumer.name,
                      {.min_idle = options.min_idle, .just_id = options.just_id});
    AutoClaimed result;
    uint64_t looks = 0;
    group->ForEachPending({.first = options.start}, [&](StreamId id, const Pending& pending) {
      if (looks++ / kAutoClaimLooksPerEntry == options.count ||
          claimant.claimed().size() + result.deleted.size() == options.count) {
        result.next = id;
        return false;
      }
      if (!claimant.Offer(id, pending)) result.deleted.push_back(id);
      return true;
    });
    stream.Save();
    result.claimed = std::move(claimant.claimed());
    return result;
  });
}

absl::StatusOr<PendingSummary> Streams::XPending(std::string_view key, std::string_view name) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<PendingSummary> {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(const StreamGroup* const group, NeedKeyAndGroup(stream, name));
    PendingSummary summary{group->pending_count(), group->first_pending(), group->last_pending()};
    if (summary.count == 0) return summary;
    group->ForEachConsumer([&](std::string_view consumer, const ConsumerState& state) {
      if (state.pending > 0) summary.consumers.emplace_back(consumer, state.pending);
      return true;
    });
    return summary;
  });
}

absl::Status Streams::XPendingEach(std::string_view key, std::string_view name,
                                   const PendingFilter& filter,
                                   absl::FunctionRef<bool(const PendingEntryView&)> visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(StreamGroup* const group, NeedKeyAndGroup(stream, name));
    StreamRange range = filter.range;
    uint64_t left = std::exchange(range.count, kAllEntries);
    if (left == 0) return absl::OkStatus();
    const auto give = [&](StreamId id, const Pending& pending) {
      if (!pending.IdleFor(filter.min_idle, edit.now())) return true;
      return visit({id, pending.consumer, Deadline(milliseconds(pending.delivered)),
                    IdleSince(pending.delivered, edit.now()), pending.deliveries}) &&
             --left > 0;
    };
    if (filter.consumer) {
      group->ForEachPendingOf(*filter.consumer, range, give);
    } else {
      group->ForEachPending(range, give);
    }
    return absl::OkStatus();
  });
}

}  // namespace scoria
