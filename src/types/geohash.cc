#include "types/geohash.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "absl/strings/str_format.h"
#include "types/errors.h"

namespace scoria::geohash {
namespace {

constexpr double kEarthRadius = 6372797.560856;
// Half the equator, in the Mercator projection.
constexpr double kHalfEquator = 20037726.37;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;
// A score halves each axis this many times.
constexpr int kFinestLevel = 26;

// The degrees from -limit to limit, cut into 2^level equal slices.
struct Axis {
  double limit;

  // `limit` itself falls in a slice beyond the last.
  uint32_t SliceOf(double degrees, int level) const {
    return static_cast<uint32_t>((degrees + limit) / (2 * limit) * Slices(level));
  }
  double StartOf(uint32_t slice, int level) const {
    return -limit + slice / Slices(level) * (2 * limit);
  }
  double MiddleOf(uint32_t slice) const {
    const double middle = (StartOf(slice, kFinestLevel) + StartOf(slice + 1, kFinestLevel)) / 2;
    return std::clamp(middle, -limit, limit);
  }
  static double Slices(int level) { return 1U << level; }
};

constexpr Axis kLongitudes{180};
constexpr Axis kLatitudes{85.05112878};
constexpr Axis kStandardLatitudes{90};

// kLanes[n] has runs of 2^n ones, each followed by as many zeros.
constexpr uint64_t kLanes[] = {0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F,
                               0x00FF00FF00FF00FF, 0x0000FFFF0000FFFF, 0x00000000FFFFFFFF};

uint64_t ToEvenBits(uint64_t bits) {
  for (int n = 4; n >= 0; --n) bits = (bits | bits << (1 << n)) & kLanes[n];
  return bits;
}

uint32_t FromEvenBits(uint64_t bits) {
  bits &= kLanes[0];
  for (int n = 0; n <= 4; ++n) bits = (bits | bits >> (1 << n)) & kLanes[n + 1];
  return static_cast<uint32_t>(bits);
}

uint64_t Interleave(uint32_t column, uint32_t row) {
  return ToEvenBits(column) << 1 | ToEvenBits(row);
}

uint64_t Encode(GeoPoint point, Axis latitudes) {
  return Interleave(kLongitudes.SliceOf(point.longitude, kFinestLevel),
                    latitudes.SliceOf(point.latitude, kFinestLevel));
}

double Radians(double degrees) { return degrees * kRadiansPerDegree; }
double Degrees(double radians) { return radians / kRadiansPerDegree; }

double MeridianDistance(double from_latitude, double to_latitude) {
  return kEarthRadius * std::abs(Radians(to_latitude) - Radians(from_latitude));
}

// A level whose cells are about as large as `reach`. Cells narrow towards the poles.
int LevelFor(double reach, double latitude) {
  if (reach == 0) return kFinestLevel;
  int level = -1;
  for (; reach < kHalfEquator; reach *= 2) ++level;
  if (std::abs(latitude) > 66) --level;
  if (std::abs(latitude) > 80) --level;
  return std::clamp(level, 1, kFinestLevel);
}

// An area's extent along one axis, and the three slices around its centre.
struct Extent {
  Axis axis;
  double center;
  double radius;

  // `step` is -1, 0 or 1, and wraps around.
  uint32_t Slice(int step, int level) const {
    const uint32_t own = axis.SliceOf(center, level);
    return step == 0 ? own : (own + step) & ((1U << level) - 1);
  }
  bool Overflows(int level) const {
    return axis.StartOf(Slice(1, level) + 1, level) < center + radius ||
           axis.StartOf(Slice(-1, level), level) > center - radius;
  }
  bool Needs(int step, int level) const {
    if (step == 0 || level < 2) return true;
    const uint32_t own = Slice(0, level);
    const bool ends_within_own = step < 0 ? axis.StartOf(own, level) < center - radius
                                          : axis.StartOf(own + 1, level) > center + radius;
    return !ends_within_own;
  }
};

}  // namespace

absl::Status Validate(GeoPoint point) {
  if (std::abs(point.longitude) <= kLongitudes.limit &&
      std::abs(point.latitude) <= kLatitudes.limit) {
    return absl::OkStatus();
  }
  return errors::Invalid(
      absl::StrFormat("invalid longitude,latitude pair %f,%f", point.longitude, point.latitude));
}

absl::Status Validate(const GeoCircle& circle) {
  return circle.radius >= 0 ? absl::OkStatus() : errors::Invalid("radius cannot be negative");
}

absl::Status Validate(const GeoBox& box) {
  if (box.width >= 0 && box.height >= 0) return absl::OkStatus();
  return errors::Invalid("height or width cannot be negative");
}

double MetersIn(GeoUnit unit) {
  // In the order of GeoUnit.
  static constexpr double kMeters[] = {1, 1000, 0.3048, 1609.34};
  return kMeters[static_cast<int>(unit)];
}

double Distance(GeoPoint from, GeoPoint to) {
  const double across = std::sin((Radians(to.longitude) - Radians(from.longitude)) / 2);
  if (across == 0) return MeridianDistance(from.latitude, to.latitude);
  const double start = Radians(from.latitude);
  const double end = Radians(to.latitude);
  const double along = std::sin((end - start) / 2);
  const double haversine = along * along + std::cos(start) * std::cos(end) * across * across;
  return 2 * kEarthRadius * std::asin(std::sqrt(std::min(haversine, 1.0)));
}

double ScoreOf(GeoPoint point) { return static_cast<double>(Encode(point, kLatitudes)); }

// Outside the range of uint64_t, this is what Redis gets on x86-64.
uint64_t BitsOf(double score) {
  if (score >= 0x1p64) return 0;
  if (score >= 0) return static_cast<uint64_t>(score);
  return static_cast<uint64_t>(static_cast<int64_t>(std::max(score, -0x1p63)));
}

GeoPoint PointOf(double score) {
  const uint64_t bits = BitsOf(score);
  return {kLongitudes.MiddleOf(FromEvenBits(bits >> 1)), kLatitudes.MiddleOf(FromEvenBits(bits))};
}

std::string TextOf(double score) {
  constexpr std::string_view kDigits = "0123456789bcdefghjkmnpqrstuvwxyz";
  constexpr int kDigitBits = 5;
  const uint64_t bits = Encode(PointOf(score), kStandardLatitudes);
  std::string text;
  for (int shift = 2 * kFinestLevel - kDigitBits; shift >= 0; shift -= kDigitBits) {
    text += kDigits[(bits >> shift) % kDigits.size()];
  }
  return text + '0';
}

Area::Area(GeoPoint center, const GeoQuery& query)
    : center_(center), is_circle_(std::holds_alternative<GeoCircle>(query.shape)) {
  const double meters = MetersIn(query.unit);
  if (is_circle_) {
    half_width_ = half_height_ = reach_ = std::get<GeoCircle>(query.shape).radius * meters;
    return;
  }
  const double half_width = std::get<GeoBox>(query.shape).width / 2;
  const double half_height = std::get<GeoBox>(query.shape).height / 2;
  half_width_ = half_width * meters;
  half_height_ = half_height * meters;
  reach_ = std::sqrt(half_width * half_width + half_height * half_height) * meters;
}

absl::InlinedVector<ScoreRange, 9> Area::Cover() const {
  const Extent rows{kLatitudes, center_.latitude, Degrees(half_height_ / kEarthRadius)};
  // The area spans the most longitude along its edge nearest the pole.
  const double polar_edge = rows.center + (rows.center < 0 ? -rows.radius : rows.radius);
  const Extent columns{kLongitudes, center_.longitude,
                       Degrees(half_width_ / kEarthRadius / std::cos(Radians(polar_edge)))};
  int level = LevelFor(reach_, center_.latitude);
  if (level > 1 && (rows.Overflows(level) || columns.Overflows(level))) --level;

  static constexpr std::pair<int, int> kEastAndNorth[] = {
      {0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
  const int shift = 2 * (kFinestLevel - level);
  absl::InlinedVector<ScoreRange, 9> cover;
  for (const auto& [east, north] : kEastAndNorth) {
    if (!columns.Needs(east, level) || !rows.Needs(north, level)) continue;
    const uint64_t cell = Interleave(columns.Slice(east, level), rows.Slice(north, level));
    const ScoreRange scores{.min = static_cast<double>(cell << shift),
                            .max = static_cast<double>((cell + 1) << shift),
                            .exclude_max = true};
    // With only two slices to an axis, opposite neighbours are one cell.
    if (cover.empty() || cover.back().min != scores.min) cover.push_back(scores);
  }
  return cover;
}

std::optional<double> Area::DistanceIfInside(GeoPoint point) const {
  // No path is shorter than the one due north or south. The margin is for rounding.
  if (MeridianDistance(point.latitude, center_.latitude) > reach_ * 1.001 + 1) return std::nullopt;
  if (!is_circle_ && (MeridianDistance(point.latitude, center_.latitude) > half_height_ ||
                      Distance(point, {center_.longitude, point.latitude}) > half_width_)) {
    return std::nullopt;
  }
  const double distance = Distance(center_, point);
  if (is_circle_ && distance > reach_) return std::nullopt;
  return distance;
}

}  // namespace scoria::geohash
