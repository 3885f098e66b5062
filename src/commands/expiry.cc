#include "commands/call.h"
#include "commands/options.h"
#include "scoria/keys.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

absl::StatusOr<ExpireIf> ParseCondition(Names flags) {
  bool nx = false;
  bool xx = false;
  bool gt = false;
  bool lt = false;
  for (Args args(flags); !args.done();) {
    if (args.Flag("NX")) {
      nx = true;
    } else if (args.Flag("XX")) {
      xx = true;
    } else if (args.Flag("GT")) {
      gt = true;
    } else if (args.Flag("LT")) {
      lt = true;
    } else {
      return errors::Invalid(Cat("Unsupported option ", args.Bytes()));
    }
  }
  if (nx && (xx || gt || lt)) {
    return errors::Invalid("NX and XX, GT or LT options at the same time are not compatible");
  }
  if (gt && lt) return errors::Invalid("GT and LT options at the same time are not compatible");
  ExpireIf condition;
  if (nx || xx) condition.has_deadline = nx ? When::kIfAbsent : When::kIfPresent;
  if (gt || lt)
    condition.direction = gt ? ExpireIf::Direction::kLater : ExpireIf::Direction::kEarlier;
  return condition;
}

template <TimeUnit kUnit>
absl::Status Expire(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const ExpireIf condition, ParseCondition(call.words.subspan(3)));
  const std::string_view key = call.args.Bytes();
  const std::chrono::milliseconds time = ToMillis(call.args, call.args.Int64(), kUnit);
  SCORIA_RETURN_IF_ERROR(call.args.status());
  Keys keys = call.As<Keys>();
  return call.Integer(kUnit == TimeUnit::kSeconds || kUnit == TimeUnit::kMillis
                          ? keys.Expire(key, time, condition)
                          : keys.ExpireAt(key, Deadline(time), condition));
}

template <TimeUnit kUnit>
absl::Status Ttl(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const std::optional<Lifetime> lifetime,
                          call.As<Keys>().Ttl(call.words[1]));
  ReplyLifetime(call.reply, lifetime, kUnit);
  return absl::OkStatus();
}

absl::Status Persist(Call& call) { return call.Integer(call.As<Keys>().Persist(call.words[1])); }

using enum TimeUnit;
constexpr uint32_t kSets = kWrite | kBlind | kFast;

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"expire", -3, kSets, kFirstKey, Expire<kSeconds>, "key seconds [NX | XX | GT | LT]",
     "Sets a key's time to live."},
    {"pexpire", -3, kSets, kFirstKey, Expire<kMillis>, "key ms [NX | XX | GT | LT]",
     "Sets a key's time to live."},
    {"expireat", -3, kSets, kFirstKey, Expire<kUnixSeconds>, "key unix-seconds [NX | XX | GT | LT]",
     "Sets a key's deadline."},
    {"pexpireat", -3, kSets, kFirstKey, Expire<kUnixMillis>, "key unix-ms [NX | XX | GT | LT]",
     "Sets a key's deadline."},
    {"persist", 2, kSets, kFirstKey, Persist, "key", "Lifts a key's deadline."},
    {"ttl", 2, kRead | kFast, kFirstKey, Ttl<kSeconds>, "key", "Gets the seconds left."},
    {"pttl", 2, kRead | kFast, kFirstKey, Ttl<kMillis>, "key", "Gets the milliseconds left."},
    {"expiretime", 2, kRead | kFast, kFirstKey, Ttl<kUnixSeconds>, "key",
     "Gets the deadline in Unix seconds."},
    {"pexpiretime", 2, kRead | kFast, kFirstKey, Ttl<kUnixMillis>, "key",
     "Gets the deadline in Unix milliseconds."},
};
// clang-format on

}  // namespace

CommandGroup ExpiryCommands() { return {"generic", kCommands}; }

}  // namespace scoria::commands
