#include "scoria/strings.h"

#include "commands/call.h"
#include "commands/increx.h"
#include "commands/options.h"
#include "scoria/keys.h"

namespace scoria::commands {
namespace {

std::optional<ValueTest::Kind> TakeTestKind(Args& args) {
  using enum ValueTest::Kind;
  if (args.Flag("IFEQ")) return kEqual;
  if (args.Flag("IFNE")) return kNotEqual;
  if (args.Flag("IFDEQ")) return kDigestEqual;
  if (args.Flag("IFDNE")) return kDigestNotEqual;
  return std::nullopt;
}

// The options of SET, GETEX and MSETEX. An option may be repeated, but not contradicted, and the
// time is judged only after all of them have been read.
struct StringOptions {
  enum Allowed { kGet = 1, kTests = 2, kWhen = 4, kKeepTtl = 8, kPersist = 16 };

  StringOptions(Args& args, int allowed) {
    while (!args.done()) {
      if (!TakeCondition(args, allowed) && !TakeDeadline(args, allowed)) {
        get = (allowed & kGet) != 0 && args.Flag("GET");
        if (!get) args.FailSyntax();
      }
    }
  }

  bool TakeCondition(Args& args, int allowed) {
    if ((allowed & kWhen) == 0) return false;
    if (const bool absent = args.Flag("NX"); absent || args.Flag("XX")) {
      const When wanted = absent ? When::kIfAbsent : When::kIfPresent;
      // Redis lets these follow a test, though not precede one.
      if (when != When::kAlways && when != wanted) args.FailSyntax();
      when = wanted;
      return true;
    }
    const auto kind = (allowed & kTests) != 0 ? TakeTestKind(args) : std::nullopt;
    if (!kind) return false;
    if (when != When::kAlways || (test && test->kind != kind)) args.FailSyntax();
    test = ValueTest{*kind, args.Bytes()};
    return true;
  }

  bool TakeDeadline(Args& args, int allowed) {
    const bool keep = (allowed & kKeepTtl) != 0 && args.Flag("KEEPTTL");
    if (keep || ((allowed & kPersist) != 0 && args.Flag("PERSIST"))) {
      if (unit) args.FailSyntax();
      timeless = keep ? Expiry(KeepTtl{}) : Expiry(NoExpiry{});
      return true;
    }
    const std::optional<TimeUnit> wanted = TakeTimeUnit(args);
    if (!wanted) return false;
    if (timeless || (unit && unit != wanted)) args.FailSyntax();
    unit = wanted;
    time = args.Bytes();
    return true;
  }

  absl::StatusOr<Expiry> ExpiryOr(Expiry if_not_given) const {
    if (!unit) return timeless.value_or(if_not_given);
    Args args({&time, 1});
    const Expiry expiry = TakeExpiry(args, *unit);
    SCORIA_RETURN_IF_ERROR(args.Finish());
    return expiry;
  }

  bool get = false;
  When when = When::kAlways;
  std::optional<ValueTest> test;
  std::optional<Expiry> timeless;  // KEEPTTL or PERSIST
  std::optional<TimeUnit> unit;
  std::string_view time;
};

absl::Status Get(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(
      const bool found, call.As<Strings>().GetView(call.args.Bytes(), [&](std::string_view value) {
        call.reply.Bulk(value);
      }));
  if (!found) call.reply.Null();
  return absl::OkStatus();
}

absl::Status GetEx(Call& call) {
  const std::string_view key = call.args.Bytes();
  const StringOptions options(call.args, StringOptions::kPersist);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  const absl::StatusOr<Expiry> expiry = options.ExpiryOr(KeepTtl{});
  // Redis looks at the key before it judges the time.
  const auto value = call.As<Strings>().GetEx(key, expiry.value_or(KeepTtl{}));
  if (value.ok() && *value) SCORIA_RETURN_IF_ERROR(expiry.status());
  return call.Bulk(value);
}

absl::Status GetDel(Call& call) { return call.Bulk(call.As<Strings>().GetDel(call.args.Bytes())); }

absl::Status MGet(Call& call) {
  call.reply.Array(call.args.left());
  return call.As<Strings>().MGetEach(call.args.Rest(), [&](std::optional<std::string_view> value) {
    call.reply.BulkOrNull(value);
    return true;
  });
}

absl::Status Set(Call& call) {
  const std::string_view key = call.args.Bytes();
  const std::string_view value = call.args.Bytes();
  using enum StringOptions::Allowed;
  const StringOptions given(call.args, kGet | kTests | kWhen | kKeepTtl);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const Expiry expiry, given.ExpiryOr(NoExpiry{}));
  const SetOptions options{.when = given.when, .expiry = expiry, .test = given.test};
  if (given.get) return call.Bulk(call.As<Strings>().GetSet(key, value, options));
  SCORIA_ASSIGN_OR_RETURN(const bool set, call.As<Strings>().Set(key, value, options));
  set ? call.reply.Ok() : call.reply.Null();
  return absl::OkStatus();
}

absl::Status SetNx(Call& call) {
  return call.Integer(
      call.As<Strings>().Set(call.words[1], call.words[2], {.when = When::kIfAbsent}));
}

template <TimeUnit kUnit>
absl::Status SetEx(Call& call) {
  const std::string_view key = call.args.Bytes();
  const Expiry expiry = TakeExpiry(call.args, kUnit);
  const std::string_view value = call.args.Bytes();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Ok(call.As<Strings>().Set(key, value, {.expiry = expiry}).status());
}

absl::Status GetSet(Call& call) {
  return call.Bulk(call.As<Strings>().GetSet(call.words[1], call.words[2]));
}

template <When kWhen>
absl::Status MSet(Call& call) {
  const std::vector<NameValue> pairs = call.args.Pairs(call.args.left());
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  const absl::StatusOr<bool> set = call.As<Strings>().MSet(pairs, {.when = kWhen});
  return kWhen == When::kAlways ? call.Ok(set.status()) : call.Integer(set);
}

absl::Status MSetEx(Call& call) {
  const auto count = static_cast<size_t>(
      call.args.Int64In(1, std::numeric_limits<int>::max(), "invalid numkeys value"));
  if (2 * count > call.args.left())
    call.args.Fail(errors::Invalid("wrong number of key-value pairs"));
  const std::vector<NameValue> pairs = call.args.Pairs(2 * count);
  const StringOptions given(call.args, StringOptions::kWhen | StringOptions::kKeepTtl);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const Expiry expiry, given.ExpiryOr(NoExpiry{}));
  return call.Integer(call.As<Strings>().MSet(pairs, {.when = given.when, .expiry = expiry}));
}

absl::Status DelEx(Call& call) {
  const std::string_view key = call.args.Bytes();
  if (call.args.done()) return call.Integer(call.As<Keys>().Del({key}));
  if (call.args.left() != 2) return errors::WrongArity();
  SCORIA_ASSIGN_OR_RETURN(const std::optional<KeyType> type, call.As<Keys>().Type(key));
  if (!type) return call.Integer<int>(0);
  if (type != KeyType::kString) {
    return errors::Invalid("Key should be of string type if conditions are specified");
  }
  const std::optional<ValueTest::Kind> kind = TakeTestKind(call.args);
  if (!kind) return errors::Invalid("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE");
  return call.Integer(call.As<Strings>().DelEx(key, {*kind, call.args.Bytes()}));
}

absl::Status Digest(Call& call) { return call.Bulk(call.As<Strings>().Digest(call.args.Bytes())); }

absl::Status StrLen(Call& call) {
  return call.Integer(call.As<Strings>().StrLen(call.args.Bytes()));
}

absl::Status Append(Call& call) {
  return call.Integer(call.As<Strings>().Append(call.words[1], call.words[2]));
}

absl::Status GetRange(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t first = call.args.Int64();
  const int64_t last = call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Bulk(call.As<Strings>().GetRange(key, first, last));
}

absl::Status SetRange(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t offset = call.args.Int64();
  const std::string_view bytes = call.args.Bytes();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  if (offset < 0) return errors::Invalid("offset is out of range");
  return call.Integer(call.As<Strings>().SetRange(key, offset, bytes));
}

// INCR, DECR, INCRBY and DECRBY.
template <int kSign>
absl::Status Increment(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t amount = call.args.done() ? 1 : call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  if (kSign < 0 && amount == std::numeric_limits<int64_t>::min()) {
    return errors::Invalid("decrement would overflow");
  }
  return call.Integer(call.As<Strings>().IncrBy(key, kSign * amount));
}

absl::Status IncrByFloat(Call& call) {
  const std::string_view key = call.args.Bytes();
  const long double delta = call.args.LongDouble();
  if (!call.args.status().ok()) {
    // Redis reports a wrong type before a bad number.
    SCORIA_RETURN_IF_ERROR(call.As<Strings>().StrLen(key).status());
    return call.args.status();
  }
  return call.Bulk(call.As<Strings>().IncrByFloat(key, delta));
}

void ReplyMatches(Reply& reply, const CommonSubsequence& common, int64_t min_length,
                  bool with_lengths) {
  reply.Map(2);
  reply.Bulk("matches");
  const Reply::Mark start = reply.mark();
  uint64_t count = 0;
  for (const CommonSubsequence::Match& match : common.matches) {
    if (static_cast<int64_t>(match.length) < min_length) continue;
    ++count;
    reply.Array(with_lengths ? 3 : 2);
    for (const uint64_t offset : {match.first_offset, match.second_offset}) {
      reply.Array(2);
      reply.Count(offset);
      reply.Count(offset + match.length - 1);
    }
    if (with_lengths) reply.Count(match.length);
  }
  reply.CloseArray(start, count);
  reply.Bulk("len");
  reply.Count(common.bytes.size());
}

absl::Status Lcs(Call& call) {
  Args& args = call.args;
  const Names keys = args.Take(2);
  for (const std::string_view key : keys) {
    const absl::Status status = call.As<Strings>().StrLen(key).status();
    if (IsWrongType(status))
      return errors::Invalid("The specified keys must contain string values");
    SCORIA_RETURN_IF_ERROR(status);
  }
  bool length_only = false;
  bool indexes = false;
  bool with_lengths = false;
  int64_t min_length = 0;
  while (!args.done()) {
    if (args.Flag("LEN")) {
      length_only = true;
    } else if (args.Flag("IDX")) {
      indexes = true;
    } else if (args.Flag("WITHMATCHLEN")) {
      with_lengths = true;
    } else if (args.Flag("MINMATCHLEN")) {
      min_length = args.Int64();
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  if (length_only && indexes) {
    return errors::Invalid("If you want both the length and indexes, please just use IDX.");
  }
  SCORIA_ASSIGN_OR_RETURN(const CommonSubsequence common, call.As<Strings>().Lcs(keys[0], keys[1]));
  if (indexes) {
    ReplyMatches(call.reply, common, min_length, with_lengths);
  } else {
    length_only ? call.reply.Count(common.bytes.size()) : call.reply.Bulk(common.bytes);
  }
  return absl::OkStatus();
}

constexpr KeySpec kEveryOtherKey{.first = 1, .last = -1, .step = 2};

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"get", 2, kRead | kFast, kFirstKey, Get, "key", "Gets a string."},
    {"getex", -2, kWrite | kFast | kGets, kFirstKey, GetEx,
     "key [EX seconds | PX ms | EXAT unix-seconds | PXAT unix-ms | PERSIST]",
     "Gets a string and changes its deadline."},
    {"getdel", 2, kWrite | kFast | kGets, kFirstKey, GetDel, "key",
     "Gets a string and deletes it."},
    {"mget", -2, kRead | kFast, kAllKeys, MGet, "key [key ...]", "Gets several strings.", "O(keys)"},
    {"set", -3, kWrite | kBlind, kFirstKey, Set,
     "key value [NX | XX | IFEQ value | IFNE value | IFDEQ digest | IFDNE digest] [GET] "
     "[EX seconds | PX ms | EXAT unix-seconds | PXAT unix-ms | KEEPTTL]",
     "Sets a string, replacing a value of any type.", "O(1)",
     "With GET and a malformed digest it replies with the error alone; Redis sends two replies."},
    {"setnx", 3, kWrite | kBlind | kFast, kFirstKey, SetNx, "key value",
     "Sets a string if the key is missing."},
    {"setex", 4, kWrite | kBlind, kFirstKey, SetEx<TimeUnit::kSeconds>, "key seconds value",
     "Sets a string that expires."},
    {"psetex", 4, kWrite | kBlind, kFirstKey, SetEx<TimeUnit::kMillis>, "key ms value",
     "Sets a string that expires."},
    {"getset", 3, kWrite | kFast | kGets, kFirstKey, GetSet, "key value",
     "Sets a string and returns the old one."},
    {"mset", -3, kWrite | kBlind, kEveryOtherKey, MSet<When::kAlways>, "key value [key value ...]",
     "Sets several strings at once.", "O(keys)"},
    {"msetnx", -3, kWrite | kBlind, kEveryOtherKey, MSet<When::kIfAbsent>,
     "key value [key value ...]", "Sets several strings if all the keys are missing.", "O(keys)"},
    {"msetex", -4, kWrite | kBlind, {.step = 2, .count_at = 1}, MSetEx,
     "numkeys key value [key value ...] [NX | XX] "
     "[EX seconds | PX ms | EXAT unix-seconds | PXAT unix-ms | KEEPTTL]",
     "Sets several strings with one deadline.", "O(keys)"},
    {"delex", -2, kWrite | kFast | kBlind, kFirstKey, DelEx,
     "key [IFEQ value | IFNE value | IFDEQ digest | IFDNE digest]",
     "Deletes a key if its value passes a test."},
    {"digest", 2, kRead | kFast, kFirstKey, Digest, "key", "Gets the XXH3 hash of a string.",
     "O(length)"},
    {"strlen", 2, kRead | kFast | kGlances, kFirstKey, StrLen, "key",
     "Gets the length of a string."},
    {"append", 3, kWrite | kBlind | kFast, kFirstKey, Append, "key value",
     "Adds to the end of a string.", "Only the chunks touched"},
    {"getrange", 4, kRead, kFirstKey, GetRange, "key first last", "Gets part of a string.",
     "Only the chunks touched"},
    {"substr", 4, kRead, kFirstKey, GetRange, "key first last", "The old name of GETRANGE.",
     "Only the chunks touched"},
    {"setrange", 4, kWrite | kBlind, kFirstKey, SetRange, "key offset value",
     "Overwrites part of a string.", "Only the chunks touched"},
    {"incr", 2, kWrite | kFast, kFirstKey, Increment<1>, "key", "Adds one to an integer."},
    {"decr", 2, kWrite | kFast, kFirstKey, Increment<-1>, "key", "Takes one from an integer."},
    {"incrby", 3, kWrite | kFast, kFirstKey, Increment<1>, "key amount", "Adds to an integer."},
    {"decrby", 3, kWrite | kFast, kFirstKey, Increment<-1>, "key amount", "Takes from an integer."},
    {"incrbyfloat", 3, kWrite | kFast, kFirstKey, IncrByFloat, "key amount",
     "Adds to a decimal number."},
    {"increx", -2, kWrite | kFast, kFirstKey, IncrEx,
     "key [BYINT integer | BYFLOAT decimal] [LBOUND lower] [UBOUND upper] [SATURATE] "
     "[EX seconds | PX ms | EXAT unix-seconds | PXAT unix-ms | PERSIST] [ENX]",
     "Adds to a number within bounds, and changes its deadline."},
    {"lcs", -3, kRead, kFirstTwoKeys, Lcs,
     "key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]",
     "Finds the longest subsequence that two strings share.",
     "O(product of the lengths / 64); refused if the product exceeds 2^27"},
};
// clang-format on

}  // namespace

CommandGroup StringCommands() { return {"string", kCommands}; }

}  // namespace scoria::commands
