// The hash commands that name their fields after the keyword FIELDS.

#include "commands/call.h"
#include "commands/options.h"
#include "scoria/hashes.h"
#include "types/hash_value.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

// The first error of parsing. Redis reports a wrong type before it.
absl::Status FinishAfterType(Call& call, std::string_view key) {
  if (call.args.Finish().ok()) return absl::OkStatus();
  SCORIA_RETURN_IF_ERROR(call.As<Hashes>().HLen(key).status());
  return call.args.status();
}

// Takes "FIELDS count field..." as all that is left.
Names TakeLastFields(Args& args) {
  if (!args.Flag("FIELDS")) {
    args.Fail(errors::Invalid("Mandatory argument FIELDS is missing or not at the right position"));
  }
  const uint64_t count = args.Int64In(1, std::numeric_limits<int64_t>::max(),
                                      "Number of fields must be a positive integer");
  if (count != args.left()) {
    args.Fail(errors::Invalid("The `numfields` parameter must match the number of arguments"));
  }
  return args.Rest();
}

// How "FIELDS count field..." is spelled where it may stand among options.
struct FieldsSyntax {
  size_t words_per_field = 1;
  std::string_view bad_count = "invalid number of fields";
  // The error if fewer than two words follow the keyword, where that has one of its own.
  std::string_view cut_short = {};
};

// Takes all that is left, and returns the words of the fields. `take_option` returns false if the
// next word is no option.
Names TakeFieldsAmongOptions(Args& args, const FieldsSyntax& syntax,
                             absl::FunctionRef<bool()> take_option) {
  Names fields;
  while (!args.done()) {
    if (!args.Flag("FIELDS")) {
      if (!take_option()) args.Fail(errors::Invalid(Cat("unknown argument: ", args.Peek())));
      continue;
    }
    if (!fields.empty()) args.Fail(errors::Invalid("FIELDS keyword specified multiple times"));
    if (args.left() < 2 && !syntax.cut_short.empty()) args.Fail(errors::Invalid(syntax.cut_short));
    if (args.done()) args.Fail(errors::WrongArity());
    const size_t words =
        syntax.words_per_field * args.Int64In(1, std::numeric_limits<int>::max(), syntax.bad_count);
    // Not WrongArity(), because Redis leaves the name of the command out of this one.
    if (words > args.left()) args.Fail(absl::OutOfRangeError("wrong number of arguments"));
    fields = args.Take(words);
  }
  if (fields.empty()) args.Fail(errors::Invalid("missing FIELDS argument"));
  return fields;
}

// Unlike a key's, a field's time may be zero. It is judged before the words that follow it.
Expiry TakeFieldExpiry(Call& call, TimeUnit unit) {
  Args& args = call.args;
  const milliseconds time = ToMillis(args, std::max<int64_t>(args.Int64(), -1), unit);
  const Millis base = IsRelative(unit) ? call.context.edit->now() : 0;
  if (absl::Status status = HashValue::CheckTime(time.count(), base); !status.ok())
    args.Fail(status);
  return IsRelative(unit) ? Expiry(time) : Expiry(Deadline(time));
}

// Takes a time with its unit, or `keyword`, which stands for `meaning`, if either is next.
bool TakeExpiryOption(Call& call, std::string_view keyword, const Expiry& meaning,
                      std::optional<Expiry>& expiry) {
  Args& args = call.args;
  const std::optional<TimeUnit> unit = TakeTimeUnit(args);
  if (!unit && !args.Flag(keyword)) return false;
  if (expiry) {
    args.Fail(errors::Invalid(
        Cat("Only one of EX, PX, EXAT, PXAT or ", keyword, " arguments can be specified")));
  }
  if (unit && args.done()) args.Fail(errors::Invalid("missing expire time"));
  expiry = unit ? TakeFieldExpiry(call, *unit) : meaning;
  return true;
}

std::optional<ExpireIf> TakeCondition(Args& args) {
  if (args.Flag("NX")) return ExpireIf{.has_deadline = When::kIfAbsent};
  if (args.Flag("XX")) return ExpireIf{.has_deadline = When::kIfPresent};
  if (args.Flag("GT")) return ExpireIf{.direction = ExpireIf::Direction::kLater};
  if (args.Flag("LT")) return ExpireIf{.direction = ExpireIf::Direction::kEarlier};
  return std::nullopt;
}

template <class Outcome>
absl::Status ReplyOutcomes(Reply& reply, const absl::StatusOr<std::vector<Outcome>>& outcomes) {
  SCORIA_RETURN_IF_ERROR(outcomes.status());
  reply.Array(outcomes->size());
  for (const Outcome outcome : *outcomes) reply.Integer(static_cast<int>(outcome));
  return absl::OkStatus();
}

absl::Status ReplyValues(Reply& reply,
                         const absl::StatusOr<std::vector<std::optional<std::string>>>& values) {
  SCORIA_RETURN_IF_ERROR(values.status());
  reply.Array(values->size());
  for (const std::optional<std::string>& value : *values) reply.BulkOrNull(value);
  return absl::OkStatus();
}

template <TimeUnit kUnit>
absl::Status HExpire(Call& call) {
  static constexpr FieldsSyntax kSyntax{
      .bad_count = "Parameter `numFields` should be greater than 0",
      .cut_short = "FIELDS requires at least numfields and one field argument"};
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const Expiry expiry = TakeFieldExpiry(call, kUnit);
  std::optional<ExpireIf> chosen;
  bool conflict = false;
  const Names fields = TakeFieldsAmongOptions(args, kSyntax, [&] {
    const std::optional<ExpireIf> next = TakeCondition(args);
    if (!next) return false;
    conflict |= chosen && (chosen->has_deadline != next->has_deadline ||
                           chosen->direction != next->direction);
    chosen = next;
    return true;
  });
  if (conflict) args.Fail(errors::Invalid("Multiple condition flags specified"));
  SCORIA_RETURN_IF_ERROR(FinishAfterType(call, key));

  auto hashes = call.As<Hashes>();
  const ExpireIf condition = chosen.value_or(ExpireIf{});
  return ReplyOutcomes(call.reply,
                       IsRelative(kUnit)
                           ? hashes.HExpire(key, fields, std::get<milliseconds>(expiry), condition)
                           : hashes.HExpireAt(key, fields, std::get<Deadline>(expiry), condition));
}

template <TimeUnit kUnit>
absl::Status HTtl(Call& call) {
  const std::string_view key = call.args.Bytes();
  const Names fields = TakeLastFields(call.args);
  SCORIA_RETURN_IF_ERROR(FinishAfterType(call, key));
  SCORIA_ASSIGN_OR_RETURN(auto lifetimes, call.As<Hashes>().HTtl(key, fields));
  call.reply.Array(lifetimes.size());
  for (std::optional<Lifetime>& lifetime : lifetimes) {
    // A field's seconds are rounded up, and a key's to the nearest.
    if (InSeconds(kUnit) && lifetime && lifetime->deadline) {
      lifetime = {std::chrono::ceil<seconds>(*lifetime->deadline),
                  std::chrono::ceil<seconds>(lifetime->left)};
    }
    ReplyLifetime(call.reply, lifetime, kUnit);
  }
  return absl::OkStatus();
}

absl::Status HPersist(Call& call) {
  const std::string_view key = call.args.Bytes();
  const Names fields = TakeLastFields(call.args);
  SCORIA_RETURN_IF_ERROR(FinishAfterType(call, key));
  return ReplyOutcomes(call.reply, call.As<Hashes>().HPersist(key, fields));
}

absl::Status HGetDel(Call& call) {
  const std::string_view key = call.args.Bytes();
  const Names fields = TakeLastFields(call.args);
  SCORIA_RETURN_IF_ERROR(FinishAfterType(call, key));
  return ReplyValues(call.reply, call.As<Hashes>().HGetDel(key, fields));
}

absl::Status HGetEx(Call& call) {
  const std::string_view key = call.args.Bytes();
  std::optional<Expiry> expiry;
  const Names fields = TakeFieldsAmongOptions(
      call.args, {}, [&] { return TakeExpiryOption(call, "PERSIST", NoExpiry{}, expiry); });
  SCORIA_RETURN_IF_ERROR(FinishAfterType(call, key));
  return ReplyValues(call.reply, call.As<Hashes>().HGetEx(key, fields, expiry.value_or(KeepTtl{})));
}

absl::Status HSetEx(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  std::optional<Expiry> expiry;
  When when = When::kAlways;
  const Names words = TakeFieldsAmongOptions(args, {.words_per_field = 2}, [&] {
    const bool absent = args.Flag("FNX");
    if (!absent && !args.Flag("FXX")) return TakeExpiryOption(call, "KEEPTTL", KeepTtl{}, expiry);
    if (when != When::kAlways) {
      args.Fail(errors::Invalid("Only one of FXX or FNX arguments can be specified"));
    }
    when = absent ? When::kIfAbsent : When::kIfPresent;
    return true;
  });
  SCORIA_RETURN_IF_ERROR(args.Finish());
  return call.Integer(call.As<Hashes>().HSetEx(key, Args(words).Pairs(words.size()),
                                               {when, expiry.value_or(NoExpiry{})}));
}

constexpr std::string_view kFieldsOnly = "key FIELDS numfields field [field ...]";
constexpr std::string_view kPerField = "O(fields given)";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"hexpire", -6, kWrite | kBlind | kFast, kFirstKey, HExpire<TimeUnit::kSeconds>,
     "key seconds [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     "Makes fields expire after some seconds.", kPerField},
    {"hpexpire", -6, kWrite | kBlind | kFast, kFirstKey, HExpire<TimeUnit::kMillis>,
     "key ms [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     "Makes fields expire after some milliseconds.", kPerField},
    {"hexpireat", -6, kWrite | kBlind | kFast, kFirstKey, HExpire<TimeUnit::kUnixSeconds>,
     "key unix-seconds [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     "Gives fields a deadline in seconds.", kPerField},
    {"hpexpireat", -6, kWrite | kBlind | kFast, kFirstKey, HExpire<TimeUnit::kUnixMillis>,
     "key unix-ms [NX | XX | GT | LT] FIELDS numfields field [field ...]",
     "Gives fields a deadline in milliseconds.", kPerField},
    {"httl", -5, kRead | kFast, kFirstKey, HTtl<TimeUnit::kSeconds>, kFieldsOnly,
     "Gets the seconds that fields have left.", kPerField},
    {"hpttl", -5, kRead | kFast, kFirstKey, HTtl<TimeUnit::kMillis>, kFieldsOnly,
     "Gets the milliseconds that fields have left.", kPerField},
    {"hexpiretime", -5, kRead | kFast, kFirstKey, HTtl<TimeUnit::kUnixSeconds>, kFieldsOnly,
     "Gets the deadlines of fields in seconds.", kPerField},
    {"hpexpiretime", -5, kRead | kFast, kFirstKey, HTtl<TimeUnit::kUnixMillis>, kFieldsOnly,
     "Gets the deadlines of fields in milliseconds.", kPerField},
    {"hpersist", -5, kWrite | kBlind | kFast, kFirstKey, HPersist, kFieldsOnly,
     "Lifts the deadlines of fields.", kPerField},
    {"hgetdel", -5, kWrite | kFast, kFirstKey, HGetDel, kFieldsOnly,
     "Gets fields and deletes them.", "O(fields given), amortized"},
    {"hgetex", -5, kWrite | kFast, kFirstKey, HGetEx,
     "key [EX seconds | PX ms | EXAT unix-seconds | PXAT unix-ms | PERSIST] "
     "FIELDS numfields field [field ...]",
     "Gets fields and changes their deadlines.", kPerField},
    {"hsetex", -6, kWrite | kBlind | kFast, kFirstKey, HSetEx,
     "key [FNX | FXX] [EX seconds | PX ms | EXAT unix-seconds | PXAT unix-ms | KEEPTTL] "
     "FIELDS numfields field value [field value ...]",
     "Sets fields with one deadline.", kPerField},
};
// clang-format on

}  // namespace

CommandGroup HashExpiryCommands() { return {"hash", kCommands}; }

}  // namespace scoria::commands
