#include "commands/stream_words.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

absl::Status NoIdempotence() {
  return errors::Invalid(
      "idempotent XADD (IDMP, IDMPAUTO, XCFGSET, XIDMPRECORD) is not supported by scoria");
}

// The options that XADD and XTRIM share.
class TrimOptions {
 public:
  // Takes one of them if it is next.
  bool Take(Args& args) {
    if (TakeRefs(args, refs_)) return true;
    if (args.left() < 2) return false;
    if (args.Flag("LIMIT")) {
      limit_ = NotNegative(args, "LIMIT");
      return true;
    }
    const bool by_length = args.Flag("MAXLEN");
    if (!by_length && !args.Flag("MINID")) return false;
    if (trim_) Refuse(args, "MAXLEN and MINID options at the same time are not compatible");
    trim_ = StreamTrim{};
    if (args.left() >= 2 && !args.Flag("=")) trim_->approximate = args.Flag("~");
    if (by_length) {
      trim_->keep = NotNegative(args, "MAXLEN");
    } else {
      trim_->keep = ToId(args, args.Bytes());
    }
    return true;
  }

  std::optional<StreamTrim> Finish(Args& args, bool required) {
    if (!trim_ && limit_.value_or(0) != 0) {
      Refuse(args, "LIMIT cannot be used without specifying a trimming strategy");
    }
    if (!trim_ && required) Refuse(args, "XTRIM must be called with a trimming strategy");
    if (limit_ && !(trim_ && trim_->approximate)) {
      Refuse(args, "LIMIT cannot be used without the special ~ option");
    }
    if (trim_) {
      trim_->limit = limit_.value_or(trim_->limit);
      trim_->refs = refs_.value_or(StreamRefs::kKeep);
    }
    return trim_;
  }

 private:
  static void Refuse(Args& args, std::string_view why) {
    args.Fail(errors::Invalid(Cat("syntax error, ", why)));
  }

  static uint64_t NotNegative(Args& args, std::string_view option) {
    const int64_t number = args.Int64();
    if (number < 0) args.Fail(errors::Invalid(Cat("The ", option, " argument must be >= 0.")));
    return static_cast<uint64_t>(number);
  }

  std::optional<StreamTrim> trim_;
  std::optional<uint64_t> limit_;
  std::optional<StreamRefs> refs_;
};

// "*", "ms-*" or an id.
void TakeNewId(Args& args, XAddOptions& options) {
  const std::string_view word = args.Bytes();
  if (word == "*") return;
  const bool any_seq = word.ends_with("-*") && word.find('-') == word.size() - 2;
  const StreamId id = ToId(args, word.substr(0, word.size() - (any_seq ? 2 : 0)));
  options.ms = id.ms;
  if (!any_seq) options.seq = id.seq;
}

// Redis answers `missing` for a missing key, without reading the arguments that `error` is about.
absl::Status UnlessMissing(const Call& call, std::string_view key, const absl::Status& error,
                           absl::FunctionRef<void()> missing) {
  const absl::Status found = call.As<Streams>().XInfo(key).status();
  if (!absl::IsNotFound(found)) return found.ok() ? error : found;
  missing();
  return absl::OkStatus();
}

absl::Status Range(Call& call, bool reverse) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const Names ends = args.Take(2);
  StreamRange range{.first = ToIntervalStart(args, ends[reverse ? 1 : 0]),
                    .last = ToIntervalEnd(args, ends[reverse ? 0 : 1]),
                    .reverse = reverse};
  while (args.Flag("COUNT")) range.count = std::max<int64_t>(args.Int64(), 0);
  SCORIA_RETURN_IF_ERROR(args.Finish());
  if (range.count > 0) return ReplyRange(call, key, range);
  const absl::Status found = call.As<Streams>().XInfo(key).status();
  found.ok() ? call.reply.NullArray() : call.reply.Array(0);
  return absl::IsNotFound(found) ? absl::OkStatus() : found;
}

// XDELEX, or with a group XACKDEL.
absl::Status Delete(Call& call, std::string_view key, std::optional<std::string_view> group) {
  Args& args = call.args;
  std::optional<StreamRefs> refs;
  Names words;
  while (!args.done()) {
    if (TakeRefs(args, refs)) continue;
    if (args.left() < 2 || !args.Flag("IDS")) break;
    const auto count = static_cast<uint64_t>(args.Int64In(
        1, std::numeric_limits<int64_t>::max(), "Number of IDs must be a positive integer"));
    if (count > args.left()) {
      args.Fail(errors::Invalid("The `numids` parameter must match the number of arguments"));
    }
    words = args.Take(count);
  }
  if (args.Finish().ok() && words.empty()) args.Fail(errors::Invalid("IDS option is required"));
  if (!args.status().ok()) return AfterKeyType(call, key, args.status());

  const auto reply = [&](const std::vector<StreamDeletion>& outcomes) {
    call.reply.Array(outcomes.size());
    for (const StreamDeletion outcome : outcomes) call.reply.Integer(static_cast<int>(outcome));
  };
  const IdList ids = ToIds(args, words);
  if (!args.status().ok()) {
    const auto none = [&] { reply(std::vector(ids.size(), StreamDeletion::kMissing)); };
    if (!group) return UnlessMissing(call, key, args.status(), none);
    none();
    return AfterGroup(call, key, *group, absl::OkStatus(), args.status());
  }
  Streams streams = call.As<Streams>();
  const StreamRefs chosen = refs.value_or(StreamRefs::kKeep);
  const auto outcomes =
      group ? streams.XAckDel(key, *group, ids, chosen) : streams.XDelEx(key, ids, chosen);
  if (outcomes.ok()) reply(*outcomes);
  return outcomes.status();
}

absl::Status XAdd(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  XAddOptions options;
  TrimOptions trim;
  while (!args.done()) {
    if (args.Peek() != "*") {
      if (trim.Take(args)) continue;
      if (args.Flag("NOMKSTREAM")) {
        options.create = false;
        continue;
      }
      if (args.Flag("IDMP") || args.Flag("IDMPAUTO")) return NoIdempotence();
    }
    TakeNewId(args, options);
    break;
  }
  options.trim = trim.Finish(args, /*required=*/false);
  const std::vector<NameValue> fields = args.Pairs(args.left());
  SCORIA_RETURN_IF_ERROR(args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const auto id, call.As<Streams>().XAdd(key, fields, options));
  id ? ReplyId(call.reply, *id) : call.reply.Null();
  return absl::OkStatus();
}

absl::Status XTrim(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  TrimOptions options;
  while (!args.done()) {
    if (!options.Take(args)) args.FailSyntax();
  }
  const std::optional<StreamTrim> trim = options.Finish(args, /*required=*/true);
  SCORIA_RETURN_IF_ERROR(args.Finish());
  return call.Integer(call.As<Streams>().XTrim(key, *trim));
}

absl::Status XLen(Call& call) { return call.Integer(call.As<Streams>().XLen(call.args.Bytes())); }

absl::Status XRange(Call& call) { return Range(call, /*reverse=*/false); }

absl::Status XRevRange(Call& call) { return Range(call, /*reverse=*/true); }

absl::Status XDel(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const IdList ids = ToIds(args, args.Rest());
  if (args.status().ok()) return call.Integer(call.As<Streams>().XDel(key, ids));
  return UnlessMissing(call, key, args.status(), [&] { call.reply.Integer(0); });
}

absl::Status XDelEx(Call& call) { return Delete(call, call.args.Bytes(), std::nullopt); }

absl::Status XAckDel(Call& call) {
  const std::string_view key = call.args.Bytes();
  return Delete(call, key, call.args.Bytes());
}

absl::Status XSetId(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const StreamId id = ToId(args, args.Bytes());
  XSetIdOptions options;
  // The typed method refuses a MAXDELETEDID above the id, and Redis reads no further than that.
  while (!args.done() && options.max_deleted <= id) {
    if (args.Flag("ENTRIESADDED")) {
      const int64_t added = args.Int64();
      if (added < 0) args.Fail(errors::Invalid("entries_added must be positive"));
      options.entries_added = added;
    } else if (args.Flag("MAXDELETEDID")) {
      options.max_deleted = ToId(args, args.Bytes());
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.status());
  return call.Ok(call.As<Streams>().XSetId(key, id, options));
}

absl::Status RefuseIdempotence(Call&) { return NoIdempotence(); }

constexpr std::string_view kRefused = "Always fails: there is no idempotent XADD.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"xadd", -5, kWrite | kBlind | kFast, kFirstKey, XAdd,
     "key [NOMKSTREAM] [KEEPREF | DELREF | ACKED] [MAXLEN | MINID [= | ~] threshold [LIMIT count]] "
     "* | id field value [field value ...]",
     "Appends an entry to a stream, and may trim it.", "O(1), and O(entries trimmed)",
     "IDMP and IDMPAUTO are refused. Trims as XTRIM does."},
    {"xtrim", -4, kWrite | kBlind, kFirstKey, XTrim,
     "key MAXLEN | MINID [= | ~] threshold [LIMIT count] [KEEPREF | DELREF | ACKED]",
     "Removes a stream's oldest entries.", "O(entries removed)",
     "Runs end at 100 entries or 4 KB as in Redis, but bytes are counted differently, so ~ may "
     "leave another number of large entries."},
    {"xlen", 2, kRead | kFast | kGlances, kFirstKey, XLen, "key", "Counts a stream's entries."},
    {"xrange", -4, kRead, kFirstKey, XRange, "key first last [COUNT count]",
     "Gets the entries between two ids.", "O(log n + returned)"},
    {"xrevrange", -4, kRead, kFirstKey, XRevRange, "key last first [COUNT count]",
     "Gets the entries between two ids, newest first.", "O(log n + returned)"},
    {"xdel", -3, kWrite | kBlind | kFast, kFirstKey, XDel, "key id [id ...]", "Deletes entries.",
     "O(log n) for each id"},
    {"xdelex", -5, kWrite | kBlind | kFast, kFirstKey, XDelEx,
     "key [KEEPREF | DELREF | ACKED] IDS numids id [id ...]",
     "Deletes entries, minding the groups that still need them.",
     "O(log n) for each id; with DELREF or ACKED, in each group"},
    {"xsetid", -3, kWrite | kBlind | kFast, kFirstKey, XSetId,
     "key last-id [ENTRIESADDED count] [MAXDELETEDID id]", "Sets a stream's last id and counters.",
     "O(log n)"},
    {"xackdel", -6, kWrite | kBlind | kFast, kFirstKey, XAckDel,
     "key group [KEEPREF | DELREF | ACKED] IDS numids id [id ...]",
     "Acknowledges entries and deletes them.",
     "O(log n) for each id; with DELREF or ACKED, in each group"},
    {"xcfgset", -2, kWrite | kBlind | kFast, kFirstKey, RefuseIdempotence,
     "key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]", "Would configure idempotent XADD.", "O(1)",
     kRefused},
    {"xidmprecord", 5, kWrite | kBlind | kFast, kFirstKey, RefuseIdempotence,
     "key producer message id",
     "Would record an idempotent XADD.", "O(1)", kRefused},
};
// clang-format on

}  // namespace

CommandGroup StreamEntryCommands() { return {"stream", kCommands}; }

}  // namespace scoria::commands
