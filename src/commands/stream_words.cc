#include "commands/stream_words.h"

#include <charconv>

#include "absl/strings/ascii.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

constexpr size_t kMaxIdText = 127;

// Redis reads the parts of an id with strtoull, unless they are plainly negative.
std::optional<uint64_t> ParseIdPart(std::string_view text) {
  if (const std::optional<uint64_t> plain = ParseUint64(text)) return plain;
  if (ParseInt64(text)) return std::nullopt;
  text = ToStd(absl::StripLeadingAsciiWhitespace(ToAbsl(text)));
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<uint64_t> number = ParseUint64(text);
  return number && negative ? std::optional(0 - *number) : number;
}

StreamId OrFail(Args& args, std::optional<StreamId> id,
                std::string_view error = "Invalid stream ID specified as stream command argument") {
  if (!id) args.Fail(errors::Invalid(error));
  return id.value_or(StreamId{});
}

bool IsExclusive(std::string_view word) { return word.size() > 1 && word[0] == '('; }

// Replies with an array of all that `each` gives to the visitor that it is handed.
template <class Write, class Each>
absl::Status ReplyEach(Reply& reply, Write write, Each each) {
  const Reply::Mark start = reply.mark();
  uint64_t items = 0;
  SCORIA_RETURN_IF_ERROR(each([&](const auto& item) {
    write(item);
    ++items;
    return true;
  }));
  reply.CloseArray(start, items);
  return absl::OkStatus();
}

}  // namespace

std::optional<StreamId> ParseId(std::string_view word, uint64_t missing_seq) {
  if (word.size() > kMaxIdText) return std::nullopt;
  const size_t dash = word.find('-');
  const std::optional<uint64_t> ms = ParseIdPart(word.substr(0, dash));
  const std::optional<uint64_t> seq =
      dash == std::string_view::npos ? missing_seq : ParseIdPart(word.substr(dash + 1));
  return ms && seq ? std::optional(StreamId{*ms, *seq}) : std::nullopt;
}

StreamId ToId(Args& args, std::string_view word) { return OrFail(args, ParseId(word)); }

StreamId ToBound(Args& args, std::string_view word, uint64_t missing_seq) {
  if (word == "-") return {};
  return word == "+" ? StreamId::Max() : OrFail(args, ParseId(word, missing_seq));
}

StreamId ToIntervalStart(Args& args, std::string_view word) {
  if (!IsExclusive(word)) return ToBound(args, word);
  return OrFail(args, ToId(args, word.substr(1)).Next(), "invalid start ID for the interval");
}

StreamId ToIntervalEnd(Args& args, std::string_view word) {
  constexpr uint64_t kLastSeq = StreamId::Max().seq;
  if (!IsExclusive(word)) return ToBound(args, word, kLastSeq);
  return OrFail(args, OrFail(args, ParseId(word.substr(1), kLastSeq)).Previous(),
                "invalid end ID for the interval");
}

IdList ToIds(Args& args, Names words) {
  IdList ids;
  for (const std::string_view word : words) ids.push_back(ToId(args, word));
  return ids;
}

bool TakeRefs(Args& args, std::optional<StreamRefs>& refs) {
  if (refs) return false;
  if (args.Flag("KEEPREF")) {
    refs = StreamRefs::kKeep;
  } else if (args.Flag("DELREF")) {
    refs = StreamRefs::kDelete;
  } else if (args.Flag("ACKED")) {
    refs = StreamRefs::kAcked;
  }
  return refs.has_value();
}

absl::Status AfterKeyType(const Call& call, std::string_view key, absl::Status error) {
  SCORIA_RETURN_IF_ERROR(call.As<Streams>().XLen(key).status());
  return error;
}

absl::Status AfterGroup(const Call& call, std::string_view key, std::string_view group,
                        absl::Status if_missing, absl::Status error) {
  SCORIA_ASSIGN_OR_RETURN(const bool exists, call.As<Streams>().XGroupExists(key, group));
  return exists ? std::move(error) : std::move(if_missing);
}

void ReplyId(Reply& reply, StreamId id) {
  constexpr size_t kDigits = 20;
  char text[2 * kDigits + 1];
  char* end = std::to_chars(text, text + kDigits, id.ms).ptr;
  *end++ = '-';
  reply.Bulk({text, std::to_chars(end, end + kDigits, id.seq).ptr});
}

void ReplyEntry(Reply& reply, const StreamEntryView& entry, bool with_delivery) {
  reply.Array(with_delivery ? 4 : 2);
  ReplyId(reply, entry.id);
  entry.fields.empty() ? reply.NullArray() : reply.Array(2 * entry.fields.size());
  for (const auto& [name, value] : entry.fields) {
    reply.Bulk(name);
    reply.Bulk(value);
  }
  if (with_delivery) {
    reply.Integer(entry.earlier.idle.count());
    reply.Integer(entry.earlier.count);
  }
}

absl::Status ReplyRange(const Call& call, std::string_view key, const StreamRange& range) {
  const auto write = [&](const StreamEntryView& entry) { ReplyEntry(call.reply, entry); };
  return ReplyEach(call.reply, write,
                   [&](auto visit) { return call.As<Streams>().XRangeEach(key, range, visit); });
}

absl::Status ReplyPending(const Call& call, std::string_view key, std::string_view group,
                          const PendingFilter& filter,
                          absl::FunctionRef<void(const PendingEntryView&)> write) {
  return ReplyEach(call.reply, write, [&](auto visit) {
    return call.As<Streams>().XPendingEach(key, group, filter, visit);
  });
}

}  // namespace scoria::commands
