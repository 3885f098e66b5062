#include "util/grisu.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>

namespace scoria {
namespace {

// `mantissa` x 2^`exponent`.
struct Binary {
  uint64_t mantissa;
  int exponent;

  Binary Normalized() const {
    const int shift = std::countl_zero(mantissa);
    return {mantissa << shift, exponent - shift};
  }
  Binary Times(Binary other) const {
    const __uint128_t product = __uint128_t{mantissa} * other.mantissa + (uint64_t{1} << 63);
    return {static_cast<uint64_t>(product >> 64), exponent + other.exponent + 64};
  }
};

// Every eighth power of ten, rounded to 64 bits.
constexpr int kFirstPower = -348;
constexpr int kPowerStep = 8;
constexpr int kPowers = 87;

std::array<Binary, kPowers> MakePowers() {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  std::array<Binary, kPowers> powers{};
  for (int index = 0; index < kPowers; ++index) {
    const std::string text = "1e" + std::to_string(kFirstPower + index * kPowerStep);
    int exponent = 0;
    const long double fraction = std::frexp(std::strtold(text.c_str(), nullptr), &exponent);
    powers[index] = {static_cast<uint64_t>(std::round(std::ldexp(fraction, 64))), exponent - 64};
  }
  return powers;
}

// A power that leaves a number with `exponent` between 4 and 32 bits before the point, and its
// decimal exponent. Two may do, and then the starting guess picks the one that Redis does.
std::pair<Binary, int> PowerFor(int exponent) {
  static const std::array<Binary, kPowers> kTable = MakePowers();
  constexpr double kLog10Of2 = 0.30102999566398114;
  int index = (static_cast<int>(-(exponent + kPowers) * kLog10Of2) - kFirstPower) / kPowerStep;
  const auto scaled = [&] { return exponent + kTable[index].exponent + 64; };
  while (scaled() < -60) ++index;
  while (scaled() > -32) --index;
  return {kTable[index], kFirstPower + index * kPowerStep};
}

// All measured down from the top of the interval that reads back as the value.
struct Distances {
  uint64_t to_digits;
  uint64_t to_value;
  uint64_t to_bottom;
};

// Lowers the last digit, which is worth `unit`, while that brings it nearer to the value.
void Approach(Decimal& decimal, Distances down, uint64_t unit) {
  for (; down.to_digits < down.to_value && down.to_bottom - down.to_digits >= unit;
       down.to_digits += unit) {
    const uint64_t lowered = down.to_digits + unit;
    if (lowered >= down.to_value && down.to_value - down.to_digits <= lowered - down.to_value)
      break;
    --decimal.text[decimal.size - 1];
  }
}

// Writes the digits of `top` until what is left of it lies within the interval.
void WriteDigits(Binary top, Distances down, Decimal& decimal) {
  const int point = -top.exponent;
  const uint64_t one = uint64_t{1} << point;
  const auto write = [&](uint64_t digit) {
    if (digit != 0 || decimal.size > 0)
      decimal.text[decimal.size++] = static_cast<char>('0' + digit);
    --decimal.scale;
  };
  auto whole = static_cast<uint32_t>(top.mantissa >> point);
  uint64_t fraction = top.mantissa & (one - 1);
  decimal.scale += 10;
  for (uint32_t place = 1'000'000'000; place > 0; place /= 10) {
    write(whole / place);
    whole %= place;
    down.to_digits = (uint64_t{whole} << point) + fraction;
    if (down.to_digits <= down.to_bottom) {
      Approach(decimal, down, uint64_t{place} << point);
      return;
    }
  }
  do {
    fraction *= 10;
    down.to_value *= 10;
    down.to_bottom *= 10;
    write(fraction >> point);
    fraction &= one - 1;
  } while (fraction >= down.to_bottom);
  down.to_digits = fraction;
  Approach(decimal, down, one);
}

}  // namespace

Decimal Grisu2(double value) {
  constexpr uint64_t kImpliedBit = uint64_t{1} << 52;
  constexpr int kBias = 1075;
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto biased = static_cast<int>(bits >> 52);
  const Binary exact = biased == 0 ? Binary{bits, 1 - kBias}
                                   : Binary{bits % kImpliedBit + kImpliedBit, biased - kBias};

  // Halfway to each neighbour. Below a power of two the neighbour is twice as near.
  const Binary above = Binary{2 * exact.mantissa + 1, exact.exponent - 1}.Normalized();
  const uint64_t quarters = 4 * exact.mantissa - (exact.mantissa == kImpliedBit ? 1 : 2);
  const Binary below{quarters << (exact.exponent - 2 - above.exponent), above.exponent};

  // The products are off by up to a unit, so the interval is narrowed by one at each end.
  const auto [power, power_exponent] = PowerFor(above.exponent);
  Binary top = above.Times(power);
  --top.mantissa;
  Decimal decimal;
  decimal.scale = -power_exponent;
  WriteDigits(top,
              {.to_value = top.mantissa - exact.Normalized().Times(power).mantissa,
               .to_bottom = top.mantissa - (below.Times(power).mantissa + 1)},
              decimal);
  return decimal;
}

}  // namespace scoria
