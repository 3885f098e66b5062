#include "scoria/geo.h"

#include <cmath>

#include "commands/call.h"
#include "commands/sorted_set_add.h"
#include "types/geo_search.h"
#include "types/geohash.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

void FailIfError(Args& args, absl::Status status) {
  if (!status.ok()) args.Fail(std::move(status));
}

GeoPoint TakePoint(Args& args) {
  const GeoPoint point{.longitude = args.Double(), .latitude = args.Double()};
  FailIfError(args, geohash::Validate(point));
  return point;
}

GeoUnit TakeUnit(Args& args) {
  if (args.Flag("KM")) return GeoUnit::kKilometers;
  if (args.Flag("FT")) return GeoUnit::kFeet;
  if (args.Flag("MI")) return GeoUnit::kMiles;
  if (!args.Flag("M")) {
    args.Fail(errors::Invalid("unsupported unit provided. please use M, KM, FT, MI"));
  }
  return GeoUnit::kMeters;
}

// With four decimals, rounded after scaling.
void ReplyDistance(Reply& reply, double distance) {
  constexpr int64_t kScale = 10'000;
  const int64_t scaled = std::llrint(distance * kScale);
  reply.Bulk(Cat(scaled / kScale, ".", absl::Dec(scaled % kScale, absl::kZeroPad4)));
}

void ReplyPoint(Reply& reply, GeoPoint point) {
  reply.Array(2);
  reply.Double(point.longitude);
  reply.Double(point.latitude);
}

absl::Status Add(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  AddFlags flags;
  while (flags.Take(args)) {
  }
  if (args.done() || args.left() % 3 != 0 || (flags.nx && flags.xx)) return errors::Syntax();
  absl::InlinedVector<GeoPlace, 4> places;
  while (!args.done()) {
    const GeoPoint point = TakePoint(args);
    places.push_back({args.Bytes(), point});
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const ZAddResult result,
                          call.As<Geo>().GeoAdd(key, places, flags.when()));
  call.reply.Count(flags.Counted(result));
  return absl::OkStatus();
}

absl::Status Pos(Call& call) {
  const std::string_view key = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const auto points, call.As<Geo>().GeoPos(key, call.args.Rest()));
  call.reply.Array(points.size());
  for (const std::optional<GeoPoint>& point : points) {
    point ? ReplyPoint(call.reply, *point) : call.reply.NullArray();
  }
  return absl::OkStatus();
}

absl::Status Hash(Call& call) {
  const std::string_view key = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const auto hashes, call.As<Geo>().GeoHash(key, call.args.Rest()));
  call.reply.Array(hashes.size());
  for (const std::optional<std::string>& hash : hashes) call.reply.BulkOrNull(hash);
  return absl::OkStatus();
}

absl::Status Dist(Call& call) {
  const Names words = call.args.Take(3);
  const GeoUnit unit = call.args.left() == 1 ? TakeUnit(call.args) : GeoUnit::kMeters;
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const std::optional<double> distance,
                          call.As<Geo>().GeoDist(words[0], words[1], words[2], unit));
  distance ? ReplyDistance(call.reply, *distance) : call.reply.Null();
  return absl::OkStatus();
}

// One command of the GEOSEARCH or GEORADIUS family. Redis looks at the source key, and at the
// member in the centre, in the midst of parsing, which decides which of two errors it reports.
class Search {
 public:
  // Which options the command has beyond the common ones.
  enum class Form { kRadius, kRadiusReadOnly, kSearch, kSearchStore };
  enum class Center { kPoint, kMember, kInOptions };

  Search(Call& call, Form form) : call_(call), args_(call.args), form_(form) {}

  absl::Status Run(Center center) {
    if (form_ == Form::kSearchStore) destination_ = args_.Bytes();
    source_ = args_.Bytes();
    SCORIA_ASSIGN_OR_RETURN(source_size_, call_.As<SortedSets>().ZCard(source_));
    if (center == Center::kMember && source_size_ == 0) {
      args_.Take(3);
    } else if (center != Center::kInOptions) {
      center == Center::kPoint ? TakeCenterPoint() : TakeCenterMember();
      TakeCircle();
    }
    while (!args_.done()) {
      if (!TakeCommonOption() && !TakeStoreOption() && !TakeAreaOption()) args_.FailSyntax();
    }
    SCORIA_RETURN_IF_ERROR(args_.Finish());
    SCORIA_RETURN_IF_ERROR(CheckOptions());
    if (!destination_) return ReplyMatches();
    return call_.Integer(StoreGeoSearch(call_.context, *destination_, source_, query_, score_,
                                        is_search() ? "geosearchstore" : "georadiusstore"));
  }

 private:
  bool is_search() const { return form_ == Form::kSearch || form_ == Form::kSearchStore; }
  int extras() const { return int{with_distance_} + int{with_hash_} + int{with_point_}; }
  // Takes `keyword` if at least `operands` words follow it.
  bool Option(std::string_view keyword, size_t operands) {
    return args_.left() > operands && args_.Flag(keyword);
  }

  void TakeCenterPoint() {
    query_.center = TakePoint(args_);
    from_point_ = true;
  }

  void TakeCenterMember() {
    const std::string_view member = args_.Bytes();
    query_.center = member;
    from_member_ = true;
    if (source_size_ == 0) return;
    const auto score = call_.As<SortedSets>().ZScore(source_, member);
    if (!score.ok() || !*score) args_.Fail(score.ok() ? NoMemberAtCenter() : score.status());
  }

  void TakeCircle() {
    TakeUnitOf(GeoCircle{args_.Double("need numeric radius")});
    by_radius_ = true;
  }

  void TakeBox() {
    TakeUnitOf(GeoBox{args_.Double("need numeric width"), args_.Double("need numeric height")});
    by_box_ = true;
  }

  void TakeUnitOf(const auto& shape) {
    FailIfError(args_, geohash::Validate(shape));
    query_.shape = shape;
    query_.unit = TakeUnit(args_);
  }

  bool TakeCommonOption() {
    if (args_.Flag("ASC")) {
      query_.order = GeoQuery::Order::kNearestFirst;
    } else if (args_.Flag("DESC")) {
      query_.order = GeoQuery::Order::kFarthestFirst;
    } else if (Option("COUNT", 1)) {
      const int64_t count = args_.Int64();
      if (count <= 0) args_.Fail(errors::Invalid("COUNT must be > 0"));
      query_.count = count;
    } else {
      return TakeFlag(args_, "WITHDIST", with_distance_) ||
             TakeFlag(args_, "WITHHASH", with_hash_) || TakeFlag(args_, "WITHCOORD", with_point_) ||
             TakeFlag(args_, "ANY", query_.any);
    }
    return true;
  }

  bool TakeStoreOption() {
    const bool names_key = form_ == Form::kRadius;
    if (!names_key && form_ != Form::kSearchStore) return false;
    if (Option("STOREDIST", names_key ? 1 : 0)) {
      score_ = GeoScore::kDistance;
    } else if (names_key && Option("STORE", 1)) {
      score_ = GeoScore::kPosition;
    } else {
      return false;
    }
    if (names_key) destination_ = args_.Bytes();
    return true;
  }

  bool TakeAreaOption() {
    if (!is_search()) return false;
    if (!from_point_ && Option("FROMMEMBER", 1)) {
      TakeCenterMember();
    } else if (!from_member_ && Option("FROMLONLAT", 2)) {
      TakeCenterPoint();
    } else if (!by_box_ && Option("BYRADIUS", 2)) {
      TakeCircle();
    } else if (!by_radius_ && Option("BYBOX", 3)) {
      TakeBox();
    } else {
      return false;
    }
    return true;
  }

  absl::Status CheckOptions() const {
    if (destination_ && extras() > 0) {
      return errors::Invalid(
          Cat(is_search() ? "GEOSEARCHSTORE" : "STORE option in GEORADIUS",
              " is not compatible with WITHDIST, WITHHASH and WITHCOORD options"));
    }
    if (is_search() && !from_member_ && !from_point_) {
      return errors::Invalid(
          Cat("exactly one of FROMMEMBER or FROMLONLAT can be specified for ", call_.words[0]));
    }
    if (is_search() && !by_radius_ && !by_box_) {
      return errors::Invalid(
          Cat("exactly one of BYRADIUS and BYBOX can be specified for ", call_.words[0]));
    }
    if (query_.any && query_.count == 0) {
      return errors::Invalid("the ANY argument requires COUNT argument");
    }
    return absl::OkStatus();
  }

  absl::Status ReplyMatches() {
    Reply& reply = call_.reply;
    const Reply::Mark start = reply.mark();
    uint64_t matches = 0;
    const auto write = [&](const GeoMatch& match) {
      if (extras() > 0) reply.Array(1 + extras());
      reply.Bulk(match.member);
      if (with_distance_) ReplyDistance(reply, match.distance);
      if (with_hash_) reply.Count(match.hash);
      if (with_point_) ReplyPoint(reply, match.point);
      ++matches;
      return true;
    };
    SCORIA_RETURN_IF_ERROR(call_.As<Geo>().GeoSearchEach(source_, query_, write));
    reply.CloseArray(start, matches);
    return absl::OkStatus();
  }

  Call& call_;
  Args& args_;
  const Form form_;
  std::string_view source_;
  uint64_t source_size_ = 0;
  GeoQuery query_;
  std::optional<std::string_view> destination_;
  GeoScore score_ = GeoScore::kPosition;
  bool from_point_ = false;
  bool from_member_ = false;
  bool by_radius_ = false;
  bool by_box_ = false;
  bool with_distance_ = false;
  bool with_hash_ = false;
  bool with_point_ = false;
};

using enum Search::Form;
using enum Search::Center;

template <Search::Form kForm, Search::Center kCenter = kInOptions>
absl::Status RunSearch(Call& call) {
  return Search(call, kForm).Run(kCenter);
}

// The key after the last STORE or STOREDIST.
bool FindStoreKey(Names words, KeyList& keys) {
  constexpr size_t kEarliestOption = 5;
  std::optional<std::string_view> destination;
  for (size_t at = kEarliestOption; at + 1 < words.size(); ++at) {
    if (EqualsIgnoreCase(words[at], "STORE") || EqualsIgnoreCase(words[at], "STOREDIST")) {
      destination = words[++at];
    }
  }
  if (destination) keys.push_back(*destination);
  return false;
}

constexpr KeySpec kKeyAndStoreKey{.first = 1, .last = 1, .find = FindStoreKey};
constexpr std::string_view kSearchCost = "O(log n + members in nearby cells)";
constexpr std::string_view kTies =
    "With COUNT, members at exactly the same distance may come in another order.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"geoadd", -5, kWrite | kBlind, kFirstKey, Add,
     "key [NX | XX] [CH] longitude latitude member [longitude latitude member ...]",
     "Adds places to a sorted set, or moves them.", "O(log n) for each member"},
    {"geopos", -2, kRead, kFirstKey, Pos, "key [member ...]", "Gets the coordinates of places.",
     "O(members)"},
    {"geohash", -2, kRead, kFirstKey, Hash, "key [member ...]",
     "Gets the standard geohashes of places.", "O(members)"},
    {"geodist", -4, kRead, kFirstKey, Dist, "key member member [M | KM | FT | MI]",
     "Gets the distance between two places."},
    {"geosearch", -7, kRead, kFirstKey, RunSearch<kSearch>,
     "key FROMMEMBER member | FROMLONLAT longitude latitude "
     "BYRADIUS radius unit | BYBOX width height unit "
     "[ASC | DESC] [COUNT count [ANY]] [WITHCOORD] [WITHDIST] [WITHHASH]",
     "Lists the places in a circle or a box.", kSearchCost, kTies},
    {"geosearchstore", -8, kWrite | kBlind | kStore, kFirstTwoKeys, RunSearch<kSearchStore>,
     "destination source FROMMEMBER member | FROMLONLAT longitude latitude "
     "BYRADIUS radius unit | BYBOX width height unit [ASC | DESC] [COUNT count [ANY]] [STOREDIST]",
     "Stores the places in a circle or a box.", kSearchCost, kTies},
    {"georadius", -6, kWrite | kCopies, kKeyAndStoreKey, RunSearch<kRadius, kPoint>,
     "key longitude latitude radius unit [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] "
     "[ASC | DESC] [STORE key | STOREDIST key]",
     "The old form of a search around a point.", kSearchCost, kTies},
    {"georadius_ro", -6, kRead, kFirstKey, RunSearch<kRadiusReadOnly, kPoint>,
     "key longitude latitude radius unit [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] "
     "[ASC | DESC]",
     "GEORADIUS that cannot store.", kSearchCost, kTies},
    {"georadiusbymember", -5, kWrite | kCopies, kKeyAndStoreKey, RunSearch<kRadius, kMember>,
     "key member radius unit [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC] "
     "[STORE key | STOREDIST key]",
     "The old form of a search around a member.", kSearchCost, kTies},
    {"georadiusbymember_ro", -5, kRead, kFirstKey, RunSearch<kRadiusReadOnly, kMember>,
     "key member radius unit [WITHCOORD] [WITHDIST] [WITHHASH] [COUNT count [ANY]] [ASC | DESC]",
     "GEORADIUSBYMEMBER that cannot store.", kSearchCost, kTies},
};
// clang-format on

}  // namespace

CommandGroup GeoCommands() { return {"geo", kCommands}; }

}  // namespace scoria::commands
