#pragma once

#include <array>
#include <string_view>

namespace scoria::script {

// A SHA-1 digest in lower-case hexadecimal, by which scripts are named.
using Sha1 = std::array<char, 40>;

Sha1 Sha1Of(std::string_view bytes);

inline std::string_view TextOf(const Sha1& digest) { return {digest.data(), digest.size()}; }

}  // namespace scoria::script
