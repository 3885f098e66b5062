#include "commands/stream_words.h"
#include "types/stream_errors.h"

namespace scoria::commands {
namespace {

using std::chrono::milliseconds;

constexpr int64_t kMaxAutoClaimCount = INT64_MAX / 16;

absl::Status AfterKeyAndGroup(const Call& call, std::string_view key, std::string_view group) {
  return AfterGroup(call, key, group, errors::NoKeyOrGroup(key, group), call.args.status());
}

void FailOption(Args& args, std::string_view command) {
  args.Fail(errors::Invalid(Cat("Unrecognized ", command, " option '", args.Peek(), "'")));
}

// Takes `option` if it is next and an argument follows.
bool FlagWithValue(Args& args, std::string_view option) {
  return args.left() >= 2 && args.Flag(option);
}

XNackOptions::Mode TakeNackMode(Args& args) {
  using enum XNackOptions::Mode;
  if (args.Flag("SILENT")) return kSilent;
  if (args.Flag("FATAL")) return kFatal;
  if (!args.Flag("FAIL")) args.Fail(errors::Invalid("mode must be SILENT, FAIL, or FATAL"));
  return kFail;
}

void TakeClaimOption(Args& args, XClaimOptions& options) {
  if (args.Flag("FORCE")) {
    options.force = true;
  } else if (args.Flag("JUSTID")) {
    options.just_id = true;
  } else if (FlagWithValue(args, "IDLE")) {
    options.delivered = milliseconds(args.Int64("Invalid IDLE option argument for XCLAIM"));
  } else if (FlagWithValue(args, "TIME")) {
    options.delivered =
        Deadline(milliseconds(args.Int64("Invalid TIME option argument for XCLAIM")));
  } else if (FlagWithValue(args, "RETRYCOUNT")) {
    const int64_t count = args.Int64("Invalid RETRYCOUNT option argument for XCLAIM");
    options.deliveries = count >= 0 ? std::optional(count) : std::nullopt;
  } else if (FlagWithValue(args, "LASTID")) {
    options.last_id = ToId(args, args.Bytes());
  } else {
    FailOption(args, "XCLAIM");
  }
}

void ReplyClaimed(Reply& reply, const std::vector<StreamEntry>& entries, bool just_id) {
  reply.Array(entries.size());
  for (const StreamEntry& entry : entries) {
    const std::vector<NameValue> fields(entry.fields.begin(), entry.fields.end());
    just_id ? ReplyId(reply, entry.id) : ReplyEntry(reply, {entry.id, fields});
  }
}

absl::Status ReplySummary(Call& call, std::string_view key, std::string_view group) {
  SCORIA_ASSIGN_OR_RETURN(const PendingSummary summary, call.As<Streams>().XPending(key, group));
  Reply& reply = call.reply;
  reply.Array(4);
  reply.Count(summary.count);
  for (const StreamId id : {summary.first, summary.last}) {
    summary.count > 0 ? ReplyId(reply, id) : reply.Null();
  }
  summary.count > 0 ? reply.Array(summary.consumers.size()) : reply.NullArray();
  for (const auto& [name, count] : summary.consumers) {
    reply.Array(2);
    reply.Bulk(name);
    reply.Bulk(Cat(count));
  }
  return absl::OkStatus();
}

absl::Status XAck(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const std::string_view group = args.Bytes();
  const IdList ids = ToIds(args, args.Rest());
  if (args.status().ok()) return call.Integer(call.As<Streams>().XAck(key, group, ids));
  call.reply.Integer(0);
  return AfterGroup(call, key, group, absl::OkStatus(), args.status());
}

absl::Status XNack(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const std::string_view group = args.Bytes();
  XNackOptions options{.mode = TakeNackMode(args)};
  Names words;
  while (!args.done()) {
    if (FlagWithValue(args, "IDS")) {
      const auto count =
          static_cast<uint64_t>(args.Int64In(1, INT64_MAX, "numids must be a positive integer"));
      if (count > args.left()) args.Fail(errors::Invalid("number of IDs doesn't match numids"));
      words = args.Take(count);
    } else if (args.Flag("FORCE")) {
      options.force = true;
    } else if (FlagWithValue(args, "RETRYCOUNT")) {
      options.deliveries = args.Int64();
      if (*options.deliveries < 0) args.Fail(errors::NegativeRetryCount());
    } else {
      FailOption(args, "XNACK");
    }
  }
  if (words.empty()) args.Fail(errors::Invalid("syntax error, expected IDS keyword"));
  const IdList ids = ToIds(args, words);
  if (!args.status().ok()) return AfterKeyAndGroup(call, key, group);
  return call.Integer(call.As<Streams>().XNack(key, group, ids, options));
}

absl::Status XClaim(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const StreamConsumer consumer{args.Bytes(), args.Bytes()};
  XClaimOptions options{.min_idle =
                            milliseconds(args.Int64("Invalid min-idle-time argument for XCLAIM"))};
  IdList ids;
  for (; const std::optional<StreamId> id = ParseId(args.Peek()); args.Bytes()) ids.push_back(*id);
  while (!args.done()) TakeClaimOption(args, options);
  if (!args.status().ok()) return AfterKeyAndGroup(call, key, consumer.group);
  SCORIA_ASSIGN_OR_RETURN(const auto claimed,
                          call.As<Streams>().XClaim(key, consumer, ids, options));
  ReplyClaimed(call.reply, claimed, options.just_id);
  return absl::OkStatus();
}

absl::Status XAutoClaim(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const StreamConsumer consumer{args.Bytes(), args.Bytes()};
  XAutoClaimOptions options{
      .min_idle = milliseconds(args.Int64("Invalid min-idle-time argument for XAUTOCLAIM")),
      .start = ToIntervalStart(args, args.Bytes())};
  while (!args.done()) {
    if (FlagWithValue(args, "COUNT")) {
      options.count = args.Int64In(1, kMaxAutoClaimCount, "COUNT must be > 0");
    } else if (args.Flag("JUSTID")) {
      options.just_id = true;
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const AutoClaimed result,
                          call.As<Streams>().XAutoClaim(key, consumer, options));
  Reply& reply = call.reply;
  reply.Array(3);
  ReplyId(reply, result.next);
  ReplyClaimed(reply, result.claimed, options.just_id);
  reply.Array(result.deleted.size());
  for (const StreamId id : result.deleted) ReplyId(reply, id);
  return absl::OkStatus();
}

absl::Status XPending(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const std::string_view group = args.Bytes();
  if (args.done()) return ReplySummary(call, key, group);
  if (args.left() < 3 || args.left() > 6) return errors::Syntax();
  PendingFilter filter;
  if (args.Flag("IDLE")) filter.min_idle = milliseconds(args.Int64());
  if (args.left() < 3) args.FailSyntax();
  const std::string_view first = args.Bytes();
  const std::string_view last = args.Bytes();
  filter.range.count = std::max<int64_t>(args.Int64(), 0);
  filter.range.first = ToIntervalStart(args, first);
  filter.range.last = ToIntervalEnd(args, last);
  if (!args.done()) filter.consumer = args.Bytes();
  SCORIA_RETURN_IF_ERROR(args.status());
  return ReplyPending(call, key, group, filter, [&](const PendingEntryView& pending) {
    call.reply.Array(4);
    ReplyId(call.reply, pending.id);
    call.reply.Bulk(pending.consumer.value_or(""));
    call.reply.Integer(pending.consumer ? pending.idle.count() : -1);
    call.reply.Integer(pending.deliveries);
  });
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"xack", -4, kWrite | kBlind | kFast, kFirstKey, XAck, "key group id [id ...]",
     "Takes entries off a group's pending list.", "O(log n) for each id"},
    {"xnack", -7, kWrite | kBlind | kFast, kFirstKey, XNack,
     "key group SILENT | FAIL | FATAL IDS numids id [id ...] [RETRYCOUNT count] [FORCE]",
     "Gives pending entries back, for any consumer to claim at once.", "O(log n) for each id"},
    {"xclaim", -6, kWrite | kBlind | kFast, kFirstKey, XClaim,
     "key group consumer min-idle-ms id [id ...] [IDLE ms] [TIME unix-ms] [RETRYCOUNT count] "
     "[FORCE] [JUSTID] [LASTID id]",
     "Moves pending entries to a consumer.", "O(log n) for each id"},
    {"xautoclaim", -6, kWrite | kBlind | kFast, kFirstKey, XAutoClaim,
     "key group consumer min-idle-ms start [COUNT count] [JUSTID]",
     "Moves the next idle pending entries to a consumer.", "O(count * log n)"},
    {"xpending", -3, kRead, kFirstKey, XPending,
     "key group [[IDLE min-idle-ms] first last count [consumer]]",
     "Sums up or lists a group's pending entries.",
     "O(consumers) for the summary; otherwise O(log n + entries looked at)"},
};
// clang-format on

}  // namespace

CommandGroup StreamPendingCommands() { return {"stream", kCommands}; }

}  // namespace scoria::commands
