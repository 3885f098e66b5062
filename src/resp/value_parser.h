#pragma once

#include <optional>
#include <string_view>

#include "scoria/value.h"

namespace scoria::resp {

// Takes one RESP2 or RESP3 reply off the front of `bytes`. Returns nullopt, leaving `bytes` as it
// was, if they do not start with a whole one. For replies from a trusted server: it recurses.
std::optional<Value> TakeValue(std::string_view& bytes);

}  // namespace scoria::resp
