#include "util/numbers.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "util/grisu.h"
#include "util/text.h"

namespace scoria {
namespace {

// Redis's buffer for the text of a long double.
constexpr size_t kMaxLongDoubleText = 5 * 1024 - 1;

template <class Integer>
std::optional<Integer> ParseWhole(std::string_view text) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

template <class Real>
std::optional<Real> ParseReal(std::string_view text,
                              Real (*convert)(const char*, char**, locale_t)) {
  // The host program may have chosen a locale with a decimal comma.
  static const locale_t kPlainLocale = newlocale(LC_ALL_MASK, "C", nullptr);
  if (text.empty() || absl::ascii_isspace(static_cast<unsigned char>(text[0]))) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const Real value = convert(terminated.c_str(), &end, kPlainLocale);
  const bool out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (end != terminated.c_str() + text.size() || out_of_range || std::isnan(value)) {
    return std::nullopt;
  }
  return value;
}

// Lays out `digits` x 10^`scale`, choosing plain or scientific notation where Redis does.
char* LayOut(std::string_view digits, int scale, char* out) {
  const int count = static_cast<int>(digits.size());
  const int exponent = scale + count - 1;
  const auto copy = [&out](std::string_view part) { out = std::ranges::copy(part, out).out; };
  if (scale >= 0 && exponent < count + 7) {
    copy(digits);
    return std::fill_n(out, scale, '0');
  }
  if (scale < 0 && (scale > -7 || std::abs(exponent) < 4)) {
    const int whole = count + scale;
    copy(whole > 0 ? digits.substr(0, whole) : "0");
    *out++ = '.';
    out = std::fill_n(out, std::max(-whole, 0), '0');
    copy(digits.substr(std::max(whole, 0)));
    return out;
  }
  *out++ = digits[0];
  if (count > 1) *out++ = '.';
  copy(digits.substr(1));
  copy(exponent < 0 ? "e-" : "e+");
  return std::to_chars(out, out + 3, std::abs(exponent)).ptr;
}

}  // namespace

std::optional<int64_t> ParseInt64(std::string_view text) {
  if (text.size() > 1 && (text[0] == '0' || text.starts_with("-0"))) return std::nullopt;
  return ParseWhole<int64_t>(text);
}

std::optional<uint64_t> ParseUint64(std::string_view text) { return ParseWhole<uint64_t>(text); }

std::optional<double> ParseDouble(std::string_view text) {
  // Scores are mostly whole numbers, and strtod is slow.
  if (const std::optional<int64_t> whole = ParseInt64(text)) return static_cast<double>(*whole);
  return ParseReal<double>(text, strtod_l);
}

std::optional<long double> ParseLongDouble(std::string_view text) {
  if (text.size() > kMaxLongDoubleText) return std::nullopt;
  return ParseReal<long double>(text, strtold_l);
}

std::optional<uint64_t> ParseSize(std::string_view text) {
  constexpr std::pair<std::string_view, uint64_t> kUnits[] = {
      {"", 1},          {"b", 1},        {"k", 1000},          {"kb", 1 << 10},
      {"m", 1'000'000}, {"mb", 1 << 20}, {"g", 1'000'000'000}, {"gb", 1 << 30}};
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<uint64_t> count = ParseUint64(text.substr(0, digits));
  for (const auto& [unit, factor] : kUnits) {
    uint64_t bytes = 0;
    if (count && EqualsIgnoreCase(text.substr(digits), unit) &&
        !__builtin_mul_overflow(*count, factor, &bytes)) {
      return bytes;
    }
  }
  return std::nullopt;
}

NumberText::NumberText(int64_t value)
    : size_(std::to_chars(text_, std::end(text_), value).ptr - text_) {}

NumberText::NumberText(double value) {
  constexpr double kLargestPlainInteger = 0x1p62;
  if (!std::isfinite(value) || value == 0) {
    size_ = std::to_chars(text_, std::end(text_), std::isnan(value) ? NAN : value).ptr - text_;
    return;
  }
  if (std::abs(value) <= kLargestPlainInteger && value == std::trunc(value)) {
    size_ = std::to_chars(text_, std::end(text_), static_cast<int64_t>(value)).ptr - text_;
    return;
  }
  const Decimal decimal = Grisu2(std::abs(value));
  char* out = text_;
  if (value < 0) *out++ = '-';
  size_ = LayOut(decimal.digits(), decimal.scale, out) - text_;
}

std::string FormatLongDouble(long double value) {
  std::string text = absl::StrFormat("%.17f", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text == "-0" ? "0" : text;
}

}  // namespace scoria
