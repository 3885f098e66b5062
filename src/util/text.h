#pragma once

#include <string>
#include <string_view>
#include <type_traits>

#include "absl/strings/str_cat.h"

namespace scoria {

// Some builds of abseil have a string_view of their own.
inline absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view ToStd(absl::string_view text) { return {text.data(), text.size()}; }

// absl::StrCat that also takes std::string_view.
template <class... Parts>
std::string Cat(const Parts&... parts) {
  const auto piece = []<class Part>(const Part& part) -> decltype(auto) {
    if constexpr (std::is_same_v<Part, std::string_view>) {
      return ToAbsl(part);
    } else {
      return (part);
    }
  };
  return absl::StrCat(piece(parts)...);
}

bool EqualsIgnoreCase(std::string_view a, std::string_view b);
std::string Lowercase(std::string_view text);
std::string Uppercase(std::string_view text);

// `bytes` on one line, in double quotes, escaped as redis-cli shows and reads them.
std::string Quoted(std::string_view bytes);

}  // namespace scoria
