#pragma once

#include "absl/container/inlined_vector.h"
#include "scoria/geo.h"

// The geometry behind the geo commands. Replies show distances and coordinates to the last bit, so
// the order of floating-point operations here is part of the contract.
namespace scoria::geohash {

absl::Status Validate(GeoPoint point);
// Fails for a negative size.
absl::Status Validate(const GeoCircle& circle);
absl::Status Validate(const GeoBox& box);

double MetersIn(GeoUnit unit);
// In metres, along a great circle.
double Distance(GeoPoint from, GeoPoint to);

// `point` is valid.
double ScoreOf(GeoPoint point);
// These take any score, since ZADD can put any in a set.
uint64_t BitsOf(double score);
GeoPoint PointOf(double score);
std::string TextOf(double score);

// The shape of a query, around a valid centre.
class Area {
 public:
  Area(GeoPoint center, const GeoQuery& query);

  // The scores of the cells that cover the area, in the order in which Redis reads them.
  absl::InlinedVector<ScoreRange, 9> Cover() const;
  // In metres from the centre, or nullopt if `point` is outside.
  std::optional<double> DistanceIfInside(GeoPoint point) const;

 private:
  GeoPoint center_;
  bool is_circle_;
  // In metres from the centre: to the sides, to the top and bottom, and to the farthest point.
  double half_width_;
  double half_height_;
  double reach_;
};

}  // namespace scoria::geohash
