#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scoria::resp {

// Splits a line as Redis and redis-cli do: at white space, with double quotes that allow escapes
// and single quotes that allow only \'. nullopt if a quote is unclosed or is followed by more text.
std::optional<std::vector<std::string>> SplitInlineCommand(std::string_view line);

}  // namespace scoria::resp
