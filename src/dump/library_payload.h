#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

// The payload of FUNCTION DUMP and FUNCTION RESTORE, which crosses to and from Redis.
namespace scoria::dump {

std::string EncodeLibraries(const std::vector<std::string>& sources);

// The source of each library, or Redis's error.
absl::StatusOr<std::vector<std::string>> DecodeLibraries(std::string_view payload);

}  // namespace scoria::dump
