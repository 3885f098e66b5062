#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as Redis reads and prints them.
namespace scoria {

// Only the canonical spelling: no spaces, plus sign, leading zeros or "-0".
std::optional<int64_t> ParseInt64(std::string_view text);
// Decimal digits only; leading zeros are allowed.
std::optional<uint64_t> ParseUint64(std::string_view text);
// What strtod takes, less leading spaces, NaN, and values that overflow or vanish.
std::optional<double> ParseDouble(std::string_view text);
std::optional<long double> ParseLongDouble(std::string_view text);
// A size as in redis.conf: "512mb", "2GB", "1k" (1000), "1kb" (1024) or plain bytes.
std::optional<uint64_t> ParseSize(std::string_view text);

// A number's text, held without allocating.
class NumberText {
 public:
  explicit NumberText(int64_t value);
  // Text that reads back as `value`, with the digits and the layout of a score in Redis.
  explicit NumberText(double value);
  std::string_view view() const { return {text_, size_}; }

 private:
  char text_[40];
  size_t size_ = 0;
};

// As INCRBYFLOAT prints: 17 decimals, less trailing zeros, and never an exponent.
std::string FormatLongDouble(long double value);

}  // namespace scoria
