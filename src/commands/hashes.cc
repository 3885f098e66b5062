#include "scoria/hashes.h"

#include "commands/members.h"

namespace scoria::commands {
namespace {

absl::StatusOr<uint64_t> SetFields(Call& call) {
  const std::string_view key = call.args.Bytes();
  // The commonest form needs no vector.
  if (call.args.left() == 2) return call.As<Hashes>().HSet(key, call.words[2], call.words[3]);
  const std::vector<NameValue> fields = call.args.Pairs(call.args.left());
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.As<Hashes>().HSet(key, fields);
}

absl::Status HSet(Call& call) { return call.Integer(SetFields(call)); }

absl::Status HMSet(Call& call) { return call.Ok(SetFields(call).status()); }

absl::Status HSetNx(Call& call) {
  const Names words = call.args.Rest();
  return call.Integer(call.As<Hashes>().HSetNx(words[0], words[1], words[2]));
}

absl::Status HDel(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.Integer(call.As<Hashes>().HDel(key, call.args.Rest()));
}

absl::Status HIncrBy(Call& call) {
  const Names words = call.args.Take(2);
  const int64_t delta = call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Integer(call.As<Hashes>().HIncrBy(words[0], words[1], delta));
}

absl::Status HIncrByFloat(Call& call) {
  const Names words = call.args.Take(2);
  const long double delta = call.args.LongDouble();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Bulk(call.As<Hashes>().HIncrByFloat(words[0], words[1], delta));
}

// Replies with the value of each field that follows the key.
absl::Status HGet(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.As<Hashes>().HMGetEach(key, call.args.Rest(),
                                     [&](std::optional<std::string_view> value) {
                                       call.reply.BulkOrNull(value);
                                       return true;
                                     });
}

absl::Status HMGet(Call& call) {
  call.reply.Array(call.args.left() - 1);
  return HGet(call);
}

// HEXISTS and HSTRLEN.
template <auto kMethod>
absl::Status AskOfField(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.Integer((call.As<Hashes>().*kMethod)(key, call.args.Bytes()));
}

absl::Status HLen(Call& call) { return call.Integer(call.As<Hashes>().HLen(call.args.Bytes())); }

absl::Status HGetAll(Call& call) {
  const Reply::Mark start = call.reply.mark();
  uint64_t fields = 0;
  SCORIA_RETURN_IF_ERROR(call.As<Hashes>().HGetAllEach(
      call.args.Bytes(), [&](std::string_view field, std::string_view value) {
        call.reply.Bulk(field);
        call.reply.Bulk(value);
        ++fields;
        return true;
      }));
  call.reply.CloseMap(start, fields);
  return absl::OkStatus();
}

// HKEYS and HVALS.
template <bool kValues>
absl::Status ListHalf(Call& call) {
  return call.BulkArray([&](Visitor visit) {
    return call.As<Hashes>().HGetAllEach(call.args.Bytes(),
                                         [&](std::string_view field, std::string_view value) {
                                           return visit(kValues ? value : field);
                                         });
  });
}

absl::Status HScan(Call& call) {
  auto hashes = call.As<Hashes>();
  SCORIA_ASSIGN_OR_RETURN(const MemberScan scan,
                          TakeMemberScan(call.args, /*has_values=*/true,
                                         [&](std::string_view key) { return hashes.HLen(key); }));
  SCORIA_ASSIGN_OR_RETURN(const HashPage page, hashes.HScan(scan.key, scan.cursor, scan.options));
  StartPage(call.reply, page.cursor);
  call.reply.Array(page.fields.size() * (scan.no_values ? 1 : 2));
  for (const auto& [field, value] : page.fields) {
    call.reply.Bulk(field);
    if (!scan.no_values) call.reply.Bulk(value);
  }
  return absl::OkStatus();
}

absl::Status HRandField(Call& call) {
  Reply& reply = call.reply;
  const std::string_view key = call.args.Bytes();
  if (call.args.done()) return call.Bulk(call.As<Hashes>().HRandField(key));
  const int64_t count = TakeDrawCount(call.args);
  const bool with_values = call.args.Flag("WITHVALUES");
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  if (with_values && std::abs(count) > std::numeric_limits<int64_t>::max() / 2) {
    return errors::Invalid("value is out of range");
  }
  const bool nested = with_values && reply.resp3();
  const Reply::Mark start = reply.mark();
  uint64_t items = 0;
  SCORIA_RETURN_IF_ERROR(call.As<Hashes>().HRandFieldEach(
      key, count, [&](std::string_view field, std::string_view value) {
        if (nested) reply.Array(2);
        reply.Bulk(field);
        if (with_values) reply.Bulk(value);
        items += with_values && !nested ? 2 : 1;
        return true;
      }));
  reply.CloseArray(start, items);
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"hset", -4, kWrite | kBlind | kFast, kFirstKey, HSet, "key field value [field value ...]",
     "Sets fields of a hash, and clears their deadlines.", "O(fields given)"},
    {"hmset", -4, kWrite | kBlind | kFast, kFirstKey, HMSet, "key field value [field value ...]",
     "The old form of HSET, which replies OK.", "O(fields given)"},
    {"hsetnx", 4, kWrite | kBlind | kFast, kFirstKey, HSetNx, "key field value",
     "Sets a field if it is missing."},
    {"hdel", -3, kWrite | kBlind | kFast, kFirstKey, HDel, "key field [field ...]",
     "Deletes fields.", "O(fields given), amortized"},
    {"hincrby", 4, kWrite | kFast, kFirstKey, HIncrBy, "key field amount",
     "Adds to an integer in a field."},
    {"hincrbyfloat", 4, kWrite | kFast, kFirstKey, HIncrByFloat, "key field amount",
     "Adds to a decimal number in a field."},
    {"hget", 3, kRead | kFast, kFirstKey, HGet, "key field", "Gets a field."},
    {"hmget", -3, kRead | kFast, kFirstKey, HMGet, "key field [field ...]", "Gets several fields.",
     "O(fields given)"},
    {"hexists", 3, kRead | kFast | kGlances, kFirstKey, AskOfField<&Hashes::HExists>, "key field",
     "Tells whether a field exists."},
    {"hstrlen", 3, kRead | kFast | kGlances, kFirstKey, AskOfField<&Hashes::HStrLen>, "key field",
     "Gets the length of a field's value."},
    {"hlen", 2, kRead | kFast | kGlances, kFirstKey, HLen, "key", "Counts the fields of a hash.",
     "O(1 + fields expired but not yet swept)", "A field that has expired is never counted."},
    {"hgetall", 2, kRead, kFirstKey, HGetAll, "key", "Lists all fields with their values.",
     "O(size)"},
    {"hkeys", 2, kRead, kFirstKey, ListHalf<false>, "key", "Lists all fields.", "O(size)"},
    {"hvals", 2, kRead, kFirstKey, ListHalf<true>, "key", "Lists all values.", "O(size)"},
    {"hscan", -3, kRead, kFirstKey, HScan, "key cursor [MATCH pattern] [COUNT count] [NOVALUES]",
     "Lists a hash in pages.", "O(count)"},
    {"hrandfield", -2, kRead, kFirstKey, HRandField, "key [count [WITHVALUES]]",
     "Draws fields at random; with a negative count they may repeat.",
     "A few seeks per field, or one pass for many", "A count below -10,000,000 is refused."},
};
// clang-format on

}  // namespace

CommandGroup HashCommands() { return {"hash", kCommands}; }

}  // namespace scoria::commands
