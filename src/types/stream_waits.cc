#include "types/stream_waits.h"

#include "events/alarms.h"
#include "types/instance.h"
#include "types/stream_value.h"
#include "types/waiting.h"

namespace scoria {
namespace {

using std::chrono::milliseconds;

bool AnyEntries(const StreamBatches& batches) {
  return std::ranges::any_of(batches, [](const auto& batch) { return !batch.empty(); });
}

// Calls `read` until it has entries, and `before_waiting` whenever it has none.
template <class ReadOnce, class BeforeWaiting>
absl::StatusOr<StreamBatches> AwaitEntries(const Context& context, StreamSources sources,
                                           bool grouped, std::optional<milliseconds> timeout,
                                           ReadOnce read, BeforeWaiting before_waiting) {
  const StreamKeys keys = KeysOf(sources);
  StreamBatches batches;
  const auto attempt = [&](const Context& inner) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(batches, read(Streams(inner)));
    if (AnyEntries(batches)) return true;
    SCORIA_RETURN_IF_ERROR(before_waiting(inner));
    return false;
  };
  SCORIA_ASSIGN_OR_RETURN(const bool served,
                          RunBlocking(context, {.keys = keys, .writes = grouped},
                                      {keys, store::Type::kStream, /*notices_loss=*/grouped},
                                      GiveUpAfter(timeout), attempt));
  if (!served) return StreamBatches(sources.size());
  return batches;
}

}  // namespace

absl::Status PinNewSources(const Context& context, absl::Span<StreamSource> sources) {
  return Read(context, KeysOf(sources), [&](Edit& edit) -> absl::Status {
    for (StreamSource& source : sources) {
      if (!StartsAt(source, StreamSource::From::kNew)) continue;
      SCORIA_ASSIGN_OR_RETURN(const StreamValue stream, StreamValue::Open(edit, source.key));
      source.from = stream.history().last_id;
    }
    return absl::OkStatus();
  });
}

absl::Status SetClaimAlarms(const Context& context, std::string_view name, StreamSources sources,
                            milliseconds min_idle) {
  return Write(context, KeysOf(sources), [&](Edit& edit) -> absl::Status {
    for (const StreamSource& source : sources) {
      SCORIA_ASSIGN_OR_RETURN(StreamValue stream, StreamValue::Open(edit, source.key));
      StreamGroup* const group = stream.FindGroup(name);
      if (group == nullptr) continue;
      group->ForEachIdle(store::kNever, [&](StreamId id, const Pending& pending) {
        if (!stream.Contains(id)) return true;
        context.instance->alarms().Set(edit.db(), source.key,
                                       min_idle - IdleSince(pending.delivered, edit.now()));
        return false;
      });
      stream.Save();
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<StreamBatches> Streams::XReadBlocking(StreamSources sources,
                                                     std::optional<milliseconds> timeout,
                                                     uint64_t count) {
  std::vector<StreamSource> pinned(sources.begin(), sources.end());
  return AwaitEntries(
      context_, sources, /*grouped=*/false, timeout,
      [&](Streams streams) { return streams.XRead(pinned, count); },
      [&](const Context& inner) { return PinNewSources(inner, absl::MakeSpan(pinned)); });
}

absl::StatusOr<StreamBatches> Streams::XReadGroupBlocking(StreamConsumer consumer,
                                                          StreamSources sources,
                                                          std::optional<milliseconds> timeout,
                                                          const XReadGroupOptions& options) {
  const auto is_new = [](const StreamSource& source) {
    return StartsAt(source, StreamSource::From::kNew);
  };
  if (!std::ranges::all_of(sources, is_new)) return XReadGroup(consumer, sources, options);
  return AwaitEntries(
      context_, sources, /*grouped=*/true, timeout,
      [&](Streams streams) { return streams.XReadGroup(consumer, sources, options); },
      [&](const Context& inner) {
        return options.claim ? SetClaimAlarms(inner, consumer.group, sources, *options.claim)
                             : absl::OkStatus();
      });
}

}  // namespace scoria
