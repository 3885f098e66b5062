#include <algorithm>

#include "commands/options.h"
#include "commands/stream_words.h"
#include "types/stream_errors.h"
#include "types/stream_waits.h"

namespace scoria::commands {
namespace {

using From = StreamSource::From;
using std::chrono::milliseconds;

// XREAD, or with a consumer XREADGROUP.
struct ReadRequest {
  std::optional<StreamConsumer> consumer;
  XReadGroupOptions options;
  std::optional<milliseconds> block;
  absl::InlinedVector<StreamSource, 4> sources;
};

// Takes `option` if it is next, with at least `values` words after it. Only XREADGROUP may have it.
bool GroupOption(Args& args, bool grouped, std::string_view option, size_t values) {
  if (args.left() <= values || !args.Flag(option)) return false;
  if (!grouped) {
    args.Fail(errors::Invalid(
        Cat("The ", option, " option is only supported by XREADGROUP. You called XREAD instead.")));
  }
  return true;
}

// Up to and including STREAMS.
void TakeOptions(Args& args, bool grouped, ReadRequest& request) {
  while (args.status().ok()) {
    const bool has_value = args.left() >= 2;
    if (has_value && args.Flag("STREAMS")) return;
    if (has_value && args.Flag("COUNT")) {
      const int64_t count = args.Int64();
      request.options.count = count > 0 ? count : kAllEntries;
    } else if (has_value && args.Flag("BLOCK")) {
      request.block = TakeTimeout(args);
    } else if (GroupOption(args, grouped, "GROUP", 2)) {
      request.consumer = {args.Bytes(), args.Bytes()};
    } else if (GroupOption(args, grouped, "NOACK", 0)) {
      request.options.no_ack = true;
    } else if (GroupOption(args, grouped, "CLAIM", 1)) {
      const int64_t idle = args.Int64("min-idle-time is not an integer or out of range");
      if (idle < 0) args.Fail(errors::Invalid("min-idle-time must be a positive integer"));
      request.options.claim = milliseconds(idle);
    } else {
      args.FailSyntax();
    }
  }
}

std::variant<StreamId, From> ToStart(Args& args, std::string_view word, bool grouped) {
  if (word == "$" || word == "+") {
    if (grouped) args.Fail(errors::NotForGroups(word));
    return word == "$" ? From::kNew : From::kLastEntry;
  }
  if (word == ">") {
    if (grouped) return From::kNew;
    args.Fail(
        errors::Invalid("The > ID can be specified only when calling XREADGROUP using the GROUP "
                        "<group> <consumer> option."));
  }
  return ToId(args, word);
}

absl::Status Parse(Call& call, bool grouped, ReadRequest& request) {
  Args& args = call.args;
  TakeOptions(args, grouped, request);
  SCORIA_RETURN_IF_ERROR(args.status());
  if (args.left() % 2 != 0) {
    return errors::Invalid(Cat("Unbalanced '", call.spec.name,
                               "' list of streams: for each stream key an ",
                               grouped ? "ID or '>'" : "ID, '+', or '$'", " must be specified."));
  }
  if (grouped && !request.consumer) return errors::Invalid("Missing GROUP option for XREADGROUP");
  for (const std::string_view key : args.Take(args.left() / 2)) {
    request.sources.push_back({key, ToStart(args, args.Bytes(), grouped)});
    if (!args.status().ok()) break;
  }
  if (args.status().ok()) return absl::OkStatus();
  for (const StreamSource& source : request.sources) {
    const std::string_view group = grouped ? request.consumer->group : "";
    SCORIA_RETURN_IF_ERROR(
        grouped ? AfterGroup(call, source.key, group, errors::NoGroupToRead(source.key, group), {})
                : AfterKeyType(call, source.key, {}));
  }
  return args.status();
}

// Writes a section for each source that gives entries, and for each that is a consumer's history.
class Sections {
 public:
  Sections(Reply& reply, const ReadRequest& request)
      : reply_(reply), request_(request), start_(reply.mark()) {}

  void Add(size_t source, const StreamEntryView& entry) {
    if (source >= next_source_) {
      MoveTo(source);
      Open();
    }
    ReplyEntry(reply_, entry, request_.options.claim && !after_history_);
    ++entries_;
  }

  // False, having written nothing, if there are no sections.
  bool Finish() {
    MoveTo(request_.sources.size());
    if (sections_ == 0) return false;
    reply_.resp3() ? reply_.CloseMap(start_, sections_) : reply_.CloseArray(start_, sections_);
    return true;
  }

 private:
  bool IsHistory(size_t source) const {
    return request_.consumer && std::holds_alternative<StreamId>(request_.sources[source].from);
  }

  // Finishes with all sources before `source`.
  void MoveTo(size_t source) {
    Close();
    while (next_source_ < source) {
      if (IsHistory(next_source_)) {
        Open();
        Close();
      } else {
        ++next_source_;
      }
    }
  }

  void Open() {
    after_history_ |= IsHistory(next_source_);
    if (!reply_.resp3()) reply_.Array(2);
    reply_.Bulk(request_.sources[next_source_++].key);
    section_start_ = reply_.mark();
    entries_ = 0;
    ++sections_;
  }

  void Close() {
    if (section_start_) reply_.CloseArray(*section_start_, entries_);
    section_start_.reset();
  }

  Reply& reply_;
  const ReadRequest& request_;
  const Reply::Mark start_;
  std::optional<Reply::Mark> section_start_;
  size_t next_source_ = 0;
  uint64_t sections_ = 0;
  uint64_t entries_ = 0;
  bool after_history_ = false;
};

absl::Status Block(Call& call, ReadRequest& request) {
  const size_t count = request.sources.size();
  const size_t first_id = call.words.size() - count;
  Wait wait{.keys = call.words.subspan(first_id - count, count),
            .type = KeyType::kStream,
            .timeout = *request.block,
            .notices_loss = request.consumer.has_value()};
  const auto is_new = [](const StreamSource& source) { return StartsAt(source, From::kNew); };
  if (request.options.claim) {
    SCORIA_RETURN_IF_ERROR(SetClaimAlarms(call.context, request.consumer->group, request.sources,
                                          *request.options.claim));
  } else if (!request.consumer && std::ranges::any_of(request.sources, is_new)) {
    SCORIA_RETURN_IF_ERROR(PinNewSources(call.context, absl::MakeSpan(request.sources)));
    wait.words = std::vector<std::string>(call.words.begin(), call.words.end());
    for (size_t at = 0; at < count; ++at) {
      if (const auto* const id = std::get_if<StreamId>(&request.sources[at].from)) {
        wait.words[first_id + at] = id->ToString();
      }
    }
  }
  return call.Block(std::move(wait));
}

absl::Status ReadSources(Call& call, bool grouped) {
  ReadRequest request;
  SCORIA_RETURN_IF_ERROR(Parse(call, grouped, request));
  Sections sections(call.reply, request);
  const auto add = [&](size_t source, const StreamEntryView& entry) {
    sections.Add(source, entry);
    return true;
  };
  Streams streams = call.As<Streams>();
  SCORIA_RETURN_IF_ERROR(
      grouped ? streams.XReadGroupEach(*request.consumer, request.sources, request.options, add)
              : streams.XReadEach(request.sources, request.options.count, add));
  if (sections.Finish()) return absl::OkStatus();
  if (request.block) return Block(call, request);
  call.reply.NullArray();
  return absl::OkStatus();
}

absl::Status XRead(Call& call) { return ReadSources(call, /*grouped=*/false); }

absl::Status XReadGroup(Call& call) { return ReadSources(call, /*grouped=*/true); }

bool FindReadKeys(Names words, KeyList& keys) {
  Args args(words.subspan(1));
  ReadRequest ignored;
  TakeOptions(args, /*grouped=*/true, ignored);
  for (const std::string_view key : args.Take(args.left() / 2)) keys.push_back(key);
  return false;
}

constexpr KeySpec kReadKeys{.find = FindReadKeys};

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"xread", -4, kRead | kBlocking, kReadKeys, XRead,
     "[COUNT count] [BLOCK ms] STREAMS key [key ...] id [id ...]",
     "Gets the entries after an id from several streams, and may wait for some.",
     "O(log n + returned) for each stream"},
    {"xreadgroup", -7, kWrite | kBlocking | kAsReader, kReadKeys, XReadGroup,
     "GROUP group consumer [COUNT count] [BLOCK ms] [CLAIM min-idle-ms] [NOACK] "
     "STREAMS key [key ...] id [id ...]",
     "Delivers new or pending entries to a consumer, and may wait for some.",
     "O(log n) for each entry. A group's first CLAIM indexes its pending entries by time"},
};
// clang-format on

}  // namespace

CommandGroup StreamReadCommands() { return {"stream", kCommands}; }

}  // namespace scoria::commands
