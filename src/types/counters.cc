// The methods of Strings that treat a string as a number.

#include <algorithm>
#include <cmath>

#include "scoria/strings.h"
#include "types/deadlines.h"
#include "types/errors.h"
#include "types/string_value.h"
#include "util/numbers.h"

namespace scoria {
namespace {

// No number is longer, so a longer string need not be read to be refused.
constexpr uint64_t kMaxNumberText = 5 * 1024;

template <class Number>
absl::StatusOr<Number> NumberIn(const StringValue& value) {
  if (!value.exists()) return Number{0};
  const std::string text = value.Read(0, kMaxNumberText);
  if constexpr (std::is_integral_v<Number>) {
    if (const std::optional<int64_t> number = ParseInt64(text)) return *number;
    return errors::NotInteger();
  } else {
    if (const std::optional<long double> number = ParseLongDouble(text)) return *number;
    return errors::NotFloat();
  }
}

void StoreNumber(StringValue& value, int64_t number) {
  value.Assign(NumberText(number).view(), value.entry().header().deadline);
  value.entry().Notify(EventClass::kString, "incrby");
}

std::string StoreNumber(StringValue& value, long double number) {
  std::string text = FormatLongDouble(number);
  value.Assign(text, value.entry().header().deadline);
  value.entry().Notify(EventClass::kString, "incrbyfloat");
  return text;
}

// nullopt if the sum is refused.
template <class Number>
absl::StatusOr<std::optional<Incremented<Number>>> AddWithin(Number before, Number delta,
                                                             const IncrExOptions<Number>& options) {
  using Wide = std::conditional_t<std::is_integral_v<Number>, __int128_t, long double>;
  using Limits = std::numeric_limits<Number>;
  const Wide sum = Wide{before} + delta;
  const Wide after = std::clamp<Wide>(sum, options.lower, options.upper);
  if (after != sum && !options.saturate) return std::nullopt;
  const Wide applied = after - before;
  if (applied < Limits::lowest() || applied > Limits::max()) {
    return absl::OutOfRangeError(std::is_integral_v<Number>
                                     ? "applied increment would overflow"
                                     : "applied increment would be Infinity");
  }
  return Incremented<Number>{static_cast<Number>(after), static_cast<Number>(applied)};
}

template <class Number>
absl::StatusOr<Incremented<Number>> Increment(Edit& edit, std::string_view key, Number delta,
                                              const IncrExOptions<Number>& options) {
  if (!(options.lower <= options.upper)) return errors::Invalid("the bounds leave no room");
  if (!std::isfinite(delta)) return errors::IncrementNotFinite();
  SCORIA_ASSIGN_OR_RETURN(const Millis deadline, ResolveExpiry(edit, options.expiry, 0));
  SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
  SCORIA_ASSIGN_OR_RETURN(const Number before, NumberIn<Number>(value));
  if (!std::isfinite(before)) return errors::Invalid("value cannot be Infinity");
  SCORIA_ASSIGN_OR_RETURN(const auto result, AddWithin(before, delta, options));
  if (!result) return Incremented<Number>{before, 0};

  Entry& entry = value.entry();
  const bool keeps_deadline = std::holds_alternative<KeepTtl>(options.expiry) ||
                              (options.keep_existing_deadline && entry.header().deadline != 0);
  if (!keeps_deadline && HasPassed(edit, deadline)) {
    if (entry.exists()) ExpireEntry(entry, deadline);
    return *result;
  }
  StoreNumber(value, result->value);
  if (keeps_deadline) return *result;
  if (deadline == 0) {
    PersistEntry(entry);
  } else {
    ExpireEntry(entry, deadline);
  }
  return *result;
}

}  // namespace

absl::StatusOr<int64_t> Strings::IncrBy(std::string_view key, int64_t delta) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<int64_t> {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(const int64_t before, NumberIn<int64_t>(value));
    int64_t after = 0;
    if (__builtin_add_overflow(before, delta, &after)) return errors::IncrementOverflow();
    StoreNumber(value, after);
    return after;
  });
}

absl::StatusOr<std::string> Strings::IncrByFloat(std::string_view key, long double delta) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::string> {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(const long double before, NumberIn<long double>(value));
    if (!std::isfinite(before + delta)) return errors::IncrementNotFinite();
    return StoreNumber(value, before + delta);
  });
}

absl::StatusOr<Incremented<int64_t>> Strings::IncrEx(std::string_view key, int64_t delta,
                                                     const IncrExOptions<int64_t>& options) {
  return Write(context_, {key}, [&](Edit& edit) { return Increment(edit, key, delta, options); });
}

absl::StatusOr<Incremented<long double>> Strings::IncrExFloat(
    std::string_view key, long double delta, const IncrExOptions<long double>& options) {
  return Write(context_, {key}, [&](Edit& edit) { return Increment(edit, key, delta, options); });
}

}  // namespace scoria
