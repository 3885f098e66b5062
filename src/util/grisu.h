#pragma once

#include <cstddef>
#include <string_view>

namespace scoria {

// A positive number as `digits` x 10^`scale`.
struct Decimal {
  std::string_view digits() const { return {text, size}; }

  char text[24];
  size_t size = 0;
  int scale = 0;
};

// Digits that read back as `value`, which is positive and finite, by Loitsch's Grisu2. Now and then
// they are not the shortest or the nearest, so std::to_chars would not print what Redis does.
Decimal Grisu2(double value);

}  // namespace scoria
