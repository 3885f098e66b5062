#include "commands/help.h"
#include "commands/stream_words.h"

namespace scoria::commands {
namespace {

constexpr uint64_t kDefaultFullCount = 10;

// The fields about idempotent XADD, as Redis shows them for a stream that has never used it.
constexpr std::pair<std::string_view, int> kIdempotenceFields[] = {
    {"idmp-duration", 100}, {"idmp-maxsize", 100}, {"pids-tracked", 0},
    {"iids-tracked", 0},    {"iids-added", 0},     {"iids-duplicates", 0}};

// Each writes one pair of a map.
template <class Number>
void Field(Reply& reply, std::string_view name, std::optional<Number> number) {
  reply.Bulk(name);
  number ? reply.Integer(static_cast<int64_t>(*number)) : reply.Null();
}
void Field(Reply& reply, std::string_view name, std::integral auto number) {
  Field(reply, name, std::optional(number));
}
void Field(Reply& reply, std::string_view name, StreamId id) {
  reply.Bulk(name);
  ReplyId(reply, id);
}
void Field(Reply& reply, std::string_view name, std::string_view text) {
  reply.Bulk(name);
  reply.Bulk(text);
}

int64_t UnixMillis(Deadline time) { return time.time_since_epoch().count(); }

// Starts the map, which the caller ends with `more` pairs.
void ReplyCounters(Reply& reply, const StreamInfo& info, uint64_t more) {
  reply.Map(7 + std::size(kIdempotenceFields) + more);
  Field(reply, "length", info.length);
  Field(reply, "radix-tree-keys", info.runs);
  Field(reply, "radix-tree-nodes", info.runs + 1);
  Field(reply, "last-generated-id", info.last_id);
  Field(reply, "max-deleted-entry-id", info.max_deleted_id);
  Field(reply, "entries-added", info.entries_added);
  Field(reply, "recorded-first-entry-id", info.first_id);
  for (const auto& [name, value] : kIdempotenceFields) Field(reply, name, value);
}

void ReplyProgress(Reply& reply, const StreamGroupInfo& group) {
  Field(reply, "last-delivered-id", group.last_delivered);
  Field(reply, "entries-read", group.entries_read);
  Field(reply, "lag", group.lag);
}

absl::Status ReplyBrief(Call& call, std::string_view key, const StreamInfo& info) {
  Reply& reply = call.reply;
  ReplyCounters(reply, info, 3);
  Field(reply, "groups", info.groups);
  for (const bool last : {false, true}) {
    reply.Bulk(last ? "last-entry" : "first-entry");
    if (info.length == 0) reply.Null();
    SCORIA_RETURN_IF_ERROR(call.As<Streams>().XRangeEach(key, {.count = 1, .reverse = last},
                                                         [&](const StreamEntryView& entry) {
                                                           ReplyEntry(reply, entry);
                                                           return true;
                                                         }));
  }
  return absl::OkStatus();
}

// The "pending" pair of a group, or of one of its consumers.
absl::Status ReplyPendingField(Call& call, std::string_view key, std::string_view group,
                               const PendingFilter& filter) {
  Reply& reply = call.reply;
  reply.Bulk("pending");
  return ReplyPending(call, key, group, filter, [&](const PendingEntryView& pending) {
    reply.Array(filter.consumer ? 3 : 4);
    ReplyId(reply, pending.id);
    if (!filter.consumer) reply.Bulk(pending.consumer.value_or(""));
    reply.Integer(UnixMillis(pending.delivered));
    reply.Integer(pending.deliveries);
  });
}

absl::Status ReplyFullGroup(Call& call, std::string_view key, const StreamGroupInfo& group,
                            const StreamRange& range) {
  Reply& reply = call.reply;
  reply.Map(8);
  Field(reply, "name", group.name);
  ReplyProgress(reply, group);
  Field(reply, "pel-count", group.pending);
  Field(reply, "nacked-count", group.released);
  SCORIA_RETURN_IF_ERROR(ReplyPendingField(call, key, group.name, {range}));
  SCORIA_ASSIGN_OR_RETURN(const auto consumers, call.As<Streams>().XInfoConsumers(key, group.name));
  reply.Bulk("consumers");
  reply.Array(consumers.size());
  for (const StreamConsumerInfo& consumer : consumers) {
    reply.Map(5);
    Field(reply, "name", consumer.name);
    Field(reply, "seen-time", UnixMillis(consumer.seen));
    Field(reply, "active-time", consumer.active ? UnixMillis(*consumer.active) : -1);
    Field(reply, "pel-count", consumer.pending);
    SCORIA_RETURN_IF_ERROR(
        ReplyPendingField(call, key, group.name, {.range = range, .consumer = consumer.name}));
  }
  return absl::OkStatus();
}

absl::Status ReplyFull(Call& call, std::string_view key, const StreamInfo& info, uint64_t count) {
  const StreamRange range{.count = count == 0 ? kAllEntries : count};
  ReplyCounters(call.reply, info, 2);
  call.reply.Bulk("entries");
  SCORIA_RETURN_IF_ERROR(ReplyRange(call, key, range));
  SCORIA_ASSIGN_OR_RETURN(const auto groups, call.As<Streams>().XInfoGroups(key));
  call.reply.Bulk("groups");
  call.reply.Array(groups.size());
  for (const StreamGroupInfo& group : groups) {
    SCORIA_RETURN_IF_ERROR(ReplyFullGroup(call, key, group, range));
  }
  return absl::OkStatus();
}

absl::Status XInfoStream(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const StreamInfo info, call.As<Streams>().XInfo(key));
  if (args.done()) return ReplyBrief(call, key, info);
  if (!args.Flag("FULL")) return BadSubcommand(call);
  if (args.done()) return ReplyFull(call, key, info, kDefaultFullCount);
  if (args.left() != 2 || !args.Flag("COUNT")) return BadSubcommand(call);
  const int64_t count = args.Int64();
  SCORIA_RETURN_IF_ERROR(args.Finish());
  return ReplyFull(call, key, info, count < 0 ? kDefaultFullCount : count);
}

absl::Status XInfoGroups(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const auto groups, call.As<Streams>().XInfoGroups(call.args.Bytes()));
  Reply& reply = call.reply;
  reply.Array(groups.size());
  for (const StreamGroupInfo& group : groups) {
    reply.Map(6);
    Field(reply, "name", group.name);
    Field(reply, "consumers", group.consumers);
    Field(reply, "pending", group.pending);
    ReplyProgress(reply, group);
  }
  return absl::OkStatus();
}

absl::Status XInfoConsumers(Call& call) {
  const Names words = call.args.Rest();
  SCORIA_ASSIGN_OR_RETURN(const auto consumers,
                          call.As<Streams>().XInfoConsumers(words[0], words[1]));
  Reply& reply = call.reply;
  reply.Array(consumers.size());
  for (const StreamConsumerInfo& consumer : consumers) {
    reply.Map(4);
    Field(reply, "name", consumer.name);
    Field(reply, "pending", consumer.pending);
    Field(reply, "idle", consumer.idle.count());
    Field(reply, "inactive", consumer.inactive ? consumer.inactive->count() : -1);
  }
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"xinfo", -2, 0, {}, nullptr, "subcommand ...", "Describes streams, groups and consumers."},
    {"xinfo|stream", -3, kRead, kSubcommandKey, XInfoStream, "key [FULL [COUNT count]]",
     "Describes a stream; with FULL, its entries, groups and consumers too.",
     "O(log n); with FULL, O(returned)",
     "radix-tree-keys is the number of runs, and radix-tree-nodes is one more. The fields about "
     "idempotent XADD are constant."},
    {"xinfo|groups", 3, kRead, kSubcommandKey, XInfoGroups, "key", "Describes a stream's groups.",
     "O(groups)"},
    {"xinfo|consumers", 4, kRead, kSubcommandKey, XInfoConsumers, "key group",
     "Describes a group's consumers.", "O(consumers)"},
    HelpRow("xinfo|help"),
};
// clang-format on

}  // namespace

CommandGroup StreamInfoCommands() { return {"stream", kCommands}; }

}  // namespace scoria::commands
