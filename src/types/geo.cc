#include "scoria/geo.h"

#include "types/geohash.h"
#include "util/status.h"

namespace scoria {
namespace {

// What `decode` makes of each member's score.
template <class T>
absl::StatusOr<std::vector<std::optional<T>>> DecodeEach(const Context& context,
                                                         std::string_view key, Names members,
                                                         T (*decode)(double)) {
  SCORIA_ASSIGN_OR_RETURN(const auto scores, SortedSets(context).ZMScore(key, members));
  std::vector<std::optional<T>> decoded;
  decoded.reserve(scores.size());
  for (const std::optional<double> score : scores) {
    decoded.push_back(score ? std::optional(decode(*score)) : std::nullopt);
  }
  return decoded;
}

}  // namespace

absl::StatusOr<ZAddResult> Geo::GeoAdd(std::string_view key, absl::Span<const GeoPlace> places,
                                       When when) {
  absl::InlinedVector<ScoredView, 8> members;
  for (const auto& [member, point] : places) {
    SCORIA_RETURN_IF_ERROR(geohash::Validate(point));
    members.push_back({member, geohash::ScoreOf(point)});
  }
  return SortedSets(context_).ZAdd(key, members, {.when = when});
}

absl::StatusOr<std::vector<std::optional<GeoPoint>>> Geo::GeoPos(std::string_view key,
                                                                 Names members) {
  return DecodeEach(context_, key, members, geohash::PointOf);
}

absl::StatusOr<std::vector<std::optional<std::string>>> Geo::GeoHash(std::string_view key,
                                                                     Names members) {
  return DecodeEach(context_, key, members, geohash::TextOf);
}

absl::StatusOr<std::optional<double>> Geo::GeoDist(std::string_view key, std::string_view from,
                                                   std::string_view to, GeoUnit unit) {
  SCORIA_ASSIGN_OR_RETURN(const auto ends, GeoPos(key, {from, to}));
  if (!ends[0] || !ends[1]) return std::optional<double>();
  return std::optional(geohash::Distance(*ends[0], *ends[1]) / geohash::MetersIn(unit));
}

}  // namespace scoria
