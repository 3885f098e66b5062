#pragma once

#include "scoria/geo.h"
#include "types/context.h"

namespace scoria {

absl::Status NoMemberAtCenter();

// Geo::GeoSearchStore(), reporting `event`: Redis gives GEORADIUS STORE a name of its own.
absl::StatusOr<uint64_t> StoreGeoSearch(const Context& context, std::string_view destination,
                                        std::string_view source, const GeoQuery& query,
                                        GeoScore score, std::string_view event);

}  // namespace scoria
