#pragma once

#include <string_view>

namespace scoria::server {

// The release of Redis whose replies scoria gives.
inline constexpr std::string_view kRedisVersion = "8.8.0";

}  // namespace scoria::server
