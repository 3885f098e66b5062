#include "commands/increx.h"

#include <cmath>

#include "commands/options.h"
#include "scoria/strings.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

// No option may be repeated. The bounds and the time stay text until all options are read, since
// only then is it known what kind of number they are.
struct IncrExWords {
  explicit IncrExWords(Args& args);

  std::optional<int64_t> by_integer;
  std::optional<long double> by_float;
  std::optional<std::string_view> lower;
  std::optional<std::string_view> upper;
  std::optional<TimeUnit> unit;
  std::string_view time;
  bool saturate = false;
  bool persist = false;
  bool enx = false;
};

template <class Number>
Number ToNumber(Args& args, std::string_view text, std::string_view name) {
  std::optional<Number> number;
  if constexpr (std::is_integral_v<Number>) {
    number = ParseInt64(text);
    if (!number) args.Fail(errors::Invalid(Cat(name, " is not an integer or out of range")));
  } else {
    number = ParseLongDouble(text);
    if (!number) args.Fail(errors::Invalid(Cat(name, " is not a valid float")));
  }
  return number.value_or(0);
}

IncrExWords::IncrExWords(Args& args) {
  while (!args.done()) {
    const bool has_amount = by_integer || by_float;
    if (!has_amount && args.Flag("BYINT")) {
      by_integer = ToNumber<int64_t>(args, args.Bytes(), "Increment");
    } else if (!has_amount && args.Flag("BYFLOAT")) {
      by_float = ToNumber<long double>(args, args.Bytes(), "Increment");
      if (std::isinf(*by_float)) args.Fail(errors::Invalid("BYFLOAT increment cannot be Infinity"));
    } else if (!lower && args.Flag("LBOUND")) {
      lower = args.Bytes();
    } else if (!upper && args.Flag("UBOUND")) {
      upper = args.Bytes();
    } else if (!saturate && args.Flag("SATURATE")) {
      saturate = true;
    } else if (!enx && !persist && args.Flag("ENX")) {
      enx = true;
    } else if (!enx && !persist && !unit && args.Flag("PERSIST")) {
      persist = true;
    } else {
      if (persist || unit) args.FailSyntax();
      unit = TakeTimeUnit(args);
      if (!unit) args.FailSyntax();
      time = args.Bytes();
    }
  }
}

template <class Number>
absl::StatusOr<IncrExOptions<Number>> ToOptions(Args& args, const IncrExWords& words) {
  IncrExOptions<Number> options{.saturate = words.saturate, .keep_existing_deadline = words.enx};
  if (words.lower) options.lower = ToNumber<Number>(args, *words.lower, "LBOUND");
  if (words.upper) options.upper = ToNumber<Number>(args, *words.upper, "UBOUND");
  SCORIA_RETURN_IF_ERROR(args.Finish());
  if (options.lower > options.upper) return errors::Invalid("LBOUND can't be greater than UBOUND");
  if (words.persist) options.expiry = NoExpiry{};
  if (words.unit) {
    Args time({&words.time, 1});
    options.expiry = TakeExpiry(time, *words.unit);
    SCORIA_RETURN_IF_ERROR(time.Finish());
  } else if (words.enx) {
    return errors::Invalid("ENX flag requires an expiration");
  }
  return options;
}

void ReplyNumber(Reply& reply, int64_t number) { reply.Integer(number); }

void ReplyNumber(Reply& reply, long double number) {
  const std::string text = FormatLongDouble(number);
  reply.resp3() ? reply.Raw(Cat(",", text, "\r\n")) : reply.Bulk(text);
}

template <class Number, class Method>
absl::Status Apply(Call& call, const IncrExWords& words, Number delta, Method method) {
  SCORIA_ASSIGN_OR_RETURN(const auto options, ToOptions<Number>(call.args, words));
  SCORIA_ASSIGN_OR_RETURN(const Incremented<Number> result,
                          (call.As<Strings>().*method)(call.words[1], delta, options));
  call.reply.Array(2);
  ReplyNumber(call.reply, result.value);
  ReplyNumber(call.reply, result.applied);
  return absl::OkStatus();
}

}  // namespace

absl::Status IncrEx(Call& call) {
  call.args.Bytes();
  const IncrExWords words(call.args);
  return words.by_float ? Apply(call, words, *words.by_float, &Strings::IncrExFloat)
                        : Apply(call, words, words.by_integer.value_or(1), &Strings::IncrEx);
}

}  // namespace scoria::commands
