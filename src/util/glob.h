#pragma once

#include <string>
#include <string_view>

namespace scoria {

// Matches as KEYS does: `*`, `?`, `[a-z]`, `[^a]` and backslash escapes, on bytes. Takes time in
// proportion to the product of the two lengths at worst.
bool GlobMatch(std::string_view pattern, std::string_view text);

// The bytes that every match of `pattern` starts with.
std::string GlobPrefix(std::string_view pattern);

}  // namespace scoria
