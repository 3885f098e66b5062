#include "commands/args.h"

#include "types/errors.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria::commands {

void Args::Fail(absl::Status error) {
  error_.Update(std::move(error));
  rest_ = {};
}

void Args::FailSyntax() { Fail(errors::Syntax()); }

std::string_view Args::Missing() {
  FailSyntax();
  return {};
}

Names Args::Take(size_t count) {
  if (count > left()) {
    FailSyntax();
    return {};
  }
  const Names taken = rest_.first(count);
  rest_.remove_prefix(count);
  return taken;
}

std::vector<NameValue> Args::Pairs(size_t words) {
  if (words % 2 != 0) Fail(errors::WrongArity());
  const Names taken = Take(words);
  std::vector<NameValue> pairs;
  pairs.reserve(taken.size() / 2);
  for (size_t at = 0; at < taken.size(); at += 2) pairs.emplace_back(taken[at], taken[at + 1]);
  return pairs;
}

bool Args::Flag(std::string_view keyword) {
  if (done() || !EqualsIgnoreCase(rest_[0], keyword)) return false;
  rest_.remove_prefix(1);
  return true;
}

int64_t Args::Int64(std::string_view error) {
  const std::optional<int64_t> value = ParseInt64(Bytes());
  if (!value) Fail(error.empty() ? errors::NotInteger() : errors::Invalid(error));
  return value.value_or(0);
}

int64_t Args::Int64In(int64_t min, int64_t max, std::string_view error) {
  const int64_t value = Int64(error);
  if (value >= min && value <= max) return value;
  Fail(errors::Invalid(error.empty()
                           ? Cat("value is out of range, value must between ", min, " and ", max)
                           : std::string(error)));
  return min;
}

int Args::Int32(std::string_view error) {
  return static_cast<int>(
      Int64In(std::numeric_limits<int>::min(), std::numeric_limits<int>::max(), error));
}

double Args::Double(std::string_view error) {
  const std::optional<double> value = ParseDouble(Bytes());
  if (!value) Fail(error.empty() ? errors::NotFloat() : errors::Invalid(error));
  return value.value_or(0);
}

long double Args::LongDouble() {
  const std::optional<long double> value = ParseLongDouble(Bytes());
  if (!value) Fail(errors::NotFloat());
  return value.value_or(0);
}

}  // namespace scoria::commands
