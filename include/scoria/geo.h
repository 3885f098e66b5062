#pragma once

#include "scoria/sorted_sets.h"

namespace scoria {

// In degrees. Longitudes span ±180 and latitudes ±85.05112878; others are refused.
struct GeoPoint {
  double longitude = 0;
  double latitude = 0;
};

struct GeoPlace {
  std::string_view member;
  GeoPoint point;
};

enum class GeoUnit { kMeters, kKilometers, kFeet, kMiles };

struct GeoCircle {
  double radius = 0;
};

struct GeoBox {
  double width = 0;
  double height = 0;
};

struct GeoQuery {
  // A point, or a member of the set that is searched.
  std::variant<GeoPoint, std::string_view> center;
  std::variant<GeoCircle, GeoBox> shape;
  // Of the shape, and of the distances in the result.
  GeoUnit unit = GeoUnit::kMeters;
  enum class Order { kAny, kNearestFirst, kFarthestFirst } order = Order::kAny;
  // If not zero, only this many: the first in `order`, or with no order the nearest.
  uint64_t count = 0;
  // Settles for the first `count` that the search meets, which is quicker.
  bool any = false;
};

struct GeoMatch {
  std::string member;
  GeoPoint point;
  double distance = 0;
  // The member's score.
  uint64_t hash = 0;
};

// What GeoSearchStore() makes the scores of its result.
enum class GeoScore { kPosition, kDistance };

// Places on Earth, kept in a sorted set whose scores are 52-bit geohashes. A point reads back as
// the centre of its cell, which is under a metre wide. The sorted-set methods work on these keys:
// remove a place with ZRem().
class Geo {
 public:
  explicit Geo(const Context& context) : context_(context) {}

  // GEOADD. `when` says whether a member has to be in the set.
  absl::StatusOr<ZAddResult> GeoAdd(std::string_view key, absl::Span<const GeoPlace> places,
                                    When when = When::kAlways);
  // GEOPOS. nullopt for each member that is missing.
  absl::StatusOr<std::vector<std::optional<GeoPoint>>> GeoPos(std::string_view key, Names members);
  // GEOHASH: standard geohashes of 11 characters. nullopt for each member that is missing.
  absl::StatusOr<std::vector<std::optional<std::string>>> GeoHash(std::string_view key,
                                                                  Names members);
  // GEODIST, on a sphere. nullopt if either member is missing.
  absl::StatusOr<std::optional<double>> GeoDist(std::string_view key, std::string_view from,
                                                std::string_view to,
                                                GeoUnit unit = GeoUnit::kMeters);

  // GEOSEARCH and the GEORADIUS family. Reads at most nine cells around the centre, each about the
  // size of the shape. NotFound if the key exists and the member at the centre does not.
  absl::StatusOr<std::vector<GeoMatch>> GeoSearch(std::string_view key, const GeoQuery& query);
  absl::Status GeoSearchEach(std::string_view key, const GeoQuery& query,
                             absl::FunctionRef<bool(const GeoMatch&)> visit);
  // GEOSEARCHSTORE. Replaces `destination`, whatever its type, and returns its size.
  absl::StatusOr<uint64_t> GeoSearchStore(std::string_view destination, std::string_view source,
                                          const GeoQuery& query,
                                          GeoScore score = GeoScore::kPosition);

 private:
  const Context& context_;
};

}  // namespace scoria
