#include "util/text.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace scoria {

bool EqualsIgnoreCase(std::string_view a, std::string_view b) {
  return a.size() == b.size() && absl::EqualsIgnoreCase(ToAbsl(a), ToAbsl(b));
}

std::string Lowercase(std::string_view text) { return absl::AsciiStrToLower(ToAbsl(text)); }
std::string Uppercase(std::string_view text) { return absl::AsciiStrToUpper(ToAbsl(text)); }

std::string Quoted(std::string_view bytes) {
  constexpr std::string_view kEscaped = "\\\"\n\r\t\a\b";
  constexpr std::string_view kLetters = "\\\"nrtab";
  std::string quoted = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (const size_t at = kEscaped.find(c); at != std::string_view::npos) {
      quoted += {'\\', kLetters[at]};
    } else if (absl::ascii_isprint(byte)) {
      quoted += c;
    } else {
      absl::StrAppend(&quoted, "\\x", absl::Hex(byte, absl::kZeroPad2));
    }
  }
  return quoted += '"';
}

}  // namespace scoria
