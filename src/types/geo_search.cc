#include "types/geo_search.h"

#include <cmath>
#include <queue>

#include "types/geohash.h"
#include "types/score_entry.h"
#include "types/sorted_set_builder.h"

namespace scoria {
namespace {

using Order = GeoQuery::Order;

struct Hit {
  std::string_view member;
  double score;
  double meters;
};
using HitVisitor = absl::FunctionRef<bool(const Hit&)>;

// Puts hits in order of distance, and equally distant ones in order of arrival, in bounded memory.
class HitSorter {
 public:
  // Only the first `count` will be asked for, unless that is zero.
  HitSorter(Edit& edit, Order order, uint64_t count)
      : sorted_(edit),
        sign_(order == Order::kFarthestFirst ? -1 : 1),
        tracked_(count <= kMaxTracked ? count : 0) {}

  void Add(const Hit& hit) {
    const double key = sign_ * hit.meters;
    if (tracked_ > 0) {
      if (best_.size() == tracked_) {
        if (key >= best_.top()) return;
        best_.pop();
      }
      best_.push(key);
    }
    tagged_.assign(Big64(arrivals_++).view()).append(ScoreEntry(hit.member, hit.score).view());
    sorted_.Add(tagged_, key);
  }

  void Drain(HitVisitor visit) {
    sorted_.Drain([&](std::string_view tagged, double key) {
      const ScoredView place = ScoreEntry::Decode(tagged.substr(Big64::kSize));
      return visit({place.member, place.score, std::abs(key)});
    });
  }

 private:
  static constexpr uint64_t kMaxTracked = uint64_t{1} << 16;

  SortedSetBuilder sorted_;
  const double sign_;
  const uint64_t tracked_;
  // The least keys so far. A hit that beats none of them is dropped at once.
  std::priority_queue<double> best_;
  uint64_t arrivals_ = 0;
  std::string tagged_;
};

// Stops after `limit` hits, unless that is zero.
void FindHits(Edit& edit, const SortedSetValue& set, const geohash::Area& area, uint64_t limit,
              HitVisitor visit) {
  uint64_t hits = 0;
  const auto examine = [&](std::string_view member, double score) {
    edit.Charge(1);
    const std::optional<double> meters = area.DistanceIfInside(geohash::PointOf(score));
    return !meters || (visit({member, score, *meters}) && ++hits != limit);
  };
  for (const ScoreRange& cell : area.Cover()) {
    if (!set.Walk(set.Select(cell), /*reverse=*/false, examine)) return;
  }
}

absl::Status Search(Edit& edit, std::string_view key, const GeoQuery& query, HitVisitor visit) {
  SCORIA_ASSIGN_OR_RETURN(const SortedSetValue set, SortedSetValue::Open(edit, key));
  SCORIA_RETURN_IF_ERROR(
      std::visit([](const auto& shape) { return geohash::Validate(shape); }, query.shape));
  GeoPoint center;
  if (const auto* point = std::get_if<GeoPoint>(&query.center)) {
    SCORIA_RETURN_IF_ERROR(geohash::Validate(*point));
    center = *point;
  } else if (set.exists()) {
    const std::optional<double> score = set.Score(std::get<std::string_view>(query.center));
    if (!score) return NoMemberAtCenter();
    center = geohash::PointOf(*score);
  }
  const geohash::Area area(center, query);
  const uint64_t limit = query.any ? query.count : 0;
  if (query.order == Order::kAny && limit == query.count) {
    FindHits(edit, set, area, limit, visit);
    return absl::OkStatus();
  }
  HitSorter sorter(edit, query.order, query.count);
  FindHits(edit, set, area, limit, [&](const Hit& hit) {
    sorter.Add(hit);
    return true;
  });
  uint64_t visited = 0;
  sorter.Drain([&](const Hit& hit) { return visit(hit) && ++visited != query.count; });
  return absl::OkStatus();
}

}  // namespace

absl::Status NoMemberAtCenter() {
  return absl::NotFoundError("could not decode requested zset member");
}

absl::StatusOr<uint64_t> StoreGeoSearch(const Context& context, std::string_view destination,
                                        std::string_view source, const GeoQuery& query,
                                        GeoScore score, std::string_view event) {
  // With no count, the order makes no difference to a stored set.
  GeoQuery needed = query;
  if (query.count == 0) needed.order = Order::kAny;
  const double unit = geohash::MetersIn(query.unit);
  return Write(context, {destination, source}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SortedSetBuilder result(edit);
    SCORIA_RETURN_IF_ERROR(Search(edit, source, needed, [&](const Hit& hit) {
      result.Add(hit.member, score == GeoScore::kDistance ? hit.meters / unit : hit.score);
      return true;
    }));
    return result.StoreResult(destination, event);
  });
}

absl::StatusOr<uint64_t> Geo::GeoSearchStore(std::string_view destination, std::string_view source,
                                             const GeoQuery& query, GeoScore score) {
  return StoreGeoSearch(context_, destination, source, query, score, "geosearchstore");
}

absl::Status Geo::GeoSearchEach(std::string_view key, const GeoQuery& query,
                                absl::FunctionRef<bool(const GeoMatch&)> visit) {
  const double unit = geohash::MetersIn(query.unit);
  GeoMatch match;
  return Read(context_, {key}, [&](Edit& edit) {
    return Search(edit, key, query, [&](const Hit& hit) {
      match.member = hit.member;
      match.point = geohash::PointOf(hit.score);
      match.distance = hit.meters / unit;
      match.hash = geohash::BitsOf(hit.score);
      return visit(match);
    });
  });
}

absl::StatusOr<std::vector<GeoMatch>> Geo::GeoSearch(std::string_view key, const GeoQuery& query) {
  std::vector<GeoMatch> matches;
  SCORIA_RETURN_IF_ERROR(GeoSearchEach(key, query, [&](const GeoMatch& match) {
    matches.push_back(match);
    return true;
  }));
  return matches;
}

}  // namespace scoria
