// XREAD and XREADGROUP.

#include "types/stream_errors.h"
#include "types/stream_progress.h"
#include "types/stream_waits.h"

namespace scoria {
namespace {

using From = StreamSource::From;

// Up to `count` ids above `id`.
StreamRange After(StreamId id, uint64_t count) {
  const std::optional<StreamId> first = id.Next();
  return first ? StreamRange{.first = *first, .count = count} : StreamRange{.count = 0};
}

StreamRange RangeOf(const StreamSource& source, const StreamValue& stream, uint64_t count) {
  if (StartsAt(source, From::kLastEntry)) {
    return {.count = std::min<uint64_t>(count, 1), .reverse = true};
  }
  const StreamId last = stream.history().last_id;
  const StreamId after = StartsAt(source, From::kNew) ? last : std::get<StreamId>(source.from);
  return After(after, after < last ? count : 0);
}

// Calls `read` with each source's stream, until it fails. With several, `check` sees them all
// first, so that nothing is visited before a failure.
template <class Check, class ReadOne>
absl::Status ForEachSource(Edit& edit, StreamSources sources, Check check, ReadOne read) {
  for (const bool reading : {false, true}) {
    if (!reading && sources.size() == 1) continue;
    for (size_t at = 0; at < sources.size(); ++at) {
      SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, sources[at].key));
      SCORIA_RETURN_IF_ERROR(check(sources[at], stream));
      if (reading && !read(at, stream)) return absl::OkStatus();
    }
  }
  return absl::OkStatus();
}

// One consumer's read of one stream.
class GroupRead {
 public:
  GroupRead(StreamValue& stream, StreamConsumer consumer, const XReadGroupOptions& options,
            StreamVisitor visit)
      : stream_(stream),
        group_(*stream.FindGroup(consumer.group)),
        name_(consumer.name),
        options_(options),
        visit_(visit),
        now_(stream.entry().edit().now()),
        left_(options.count) {
    stream.Greet(group_, name_);
  }

  void History(StreamId after) {
    group_.ForEachPendingOf(name_, After(after, left_), [&](StreamId id, const Pending& pending) {
      if (!Redeliver(id, pending, {})) Give({id});
      return left_ > 0;
    });
  }

  void Claim(std::chrono::milliseconds min_idle) {
    if (left_ == 0) return;
    const Millis latest = now_ - std::max<Millis>(min_idle.count(), 0);
    group_.ForEachIdle(latest, [&](StreamId id, const Pending& pending) {
      if (Redeliver(id, pending, {IdleSince(pending.delivered, now_), pending.deliveries})) {
        group_.PutConsumer(name_, now_, now_);
      }
      return left_ > 0;
    });
  }

  void Undelivered() {
    if (group_.last_delivered() >= stream_.history().last_id) return;
    const StreamProgress progress(stream_);
    stream_.ForEach(After(group_.last_delivered(), left_), [&](const StreamEntryView& entry) {
      group_.MoveTo(entry.id, progress.ReadAfter(group_, entry.id));
      if (!options_.no_ack) {
        group_.PutPending(entry.id, {name_, now_, 1});
        group_.PutConsumer(name_, now_, now_);
      }
      Give(entry);
      return left_ > 0;
    });
  }

 private:
  void Give(const StreamEntryView& entry) { left_ = visit_(entry) ? left_ - 1 : 0; }

  // False if the stream no longer has the entry.
  bool Redeliver(StreamId id, const Pending& pending, StreamDelivery earlier) {
    bool exists = false;
    stream_.ForEach({id, id, 1}, [&](const StreamEntryView& entry) {
      group_.PutPending(id, {name_, now_, pending.OneMoreDelivery()});
      Give({id, entry.fields, earlier});
      return exists = true;
    });
    return exists;
  }

  StreamValue& stream_;
  StreamGroup& group_;
  const std::string_view name_;
  const XReadGroupOptions& options_;
  const StreamVisitor visit_;
  const Millis now_;
  uint64_t left_;
};

absl::StatusOr<StreamBatches> Gather(StreamSources sources,
                                     absl::FunctionRef<absl::Status(StreamSourceVisitor)> each) {
  StreamBatches batches(sources.size());
  SCORIA_RETURN_IF_ERROR(each([&](size_t source, const StreamEntryView& entry) {
    batches[source].emplace_back(entry);
    return true;
  }));
  return batches;
}

}  // namespace

absl::StatusOr<StreamBatches> Streams::XRead(StreamSources sources, uint64_t count) {
  return Gather(sources,
                [&](StreamSourceVisitor visit) { return XReadEach(sources, count, visit); });
}

absl::Status Streams::XReadEach(StreamSources sources, uint64_t count, StreamSourceVisitor visit) {
  return Read(context_, KeysOf(sources), [&](Edit& edit) {
    const auto check = [](const StreamSource&, StreamValue&) { return absl::OkStatus(); };
    return ForEachSource(edit, sources, check, [&](size_t at, const StreamValue& stream) {
      bool more = true;
      stream.ForEach(RangeOf(sources[at], stream, count),
                     [&](const StreamEntryView& entry) { return more = visit(at, entry); });
      return more;
    });
  });
}

absl::StatusOr<StreamBatches> Streams::XReadGroup(StreamConsumer consumer, StreamSources sources,
                                                  const XReadGroupOptions& options) {
  return Gather(sources, [&](StreamSourceVisitor visit) {
    return XReadGroupEach(consumer, sources, options, visit);
  });
}

absl::Status Streams::XReadGroupEach(StreamConsumer consumer, StreamSources sources,
                                     const XReadGroupOptions& options, StreamSourceVisitor visit) {
  const auto check = [&](const StreamSource& source, StreamValue& stream) {
    if (stream.FindGroup(consumer.group) == nullptr) {
      return errors::NoGroupToRead(source.key, consumer.group);
    }
    return StartsAt(source, From::kLastEntry) ? errors::NotForGroups("+") : absl::OkStatus();
  };
  return WriteVisiting(context_, KeysOf(sources), [&](Edit& edit) {
    auto claim = options.claim;
    return ForEachSource(edit, sources, check, [&](size_t at, StreamValue& stream) {
      bool more = true;
      const auto give = [&](const StreamEntryView& entry) { return more = visit(at, entry); };
      GroupRead read(stream, consumer, options, give);
      if (const StreamId* const after = std::get_if<StreamId>(&sources[at].from)) {
        read.History(*after);
        claim.reset();
      } else {
        if (claim) read.Claim(*claim);
        read.Undelivered();
      }
      stream.Save();
      return more;
    });
  });
}

}  // namespace scoria
