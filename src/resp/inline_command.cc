#include "resp/inline_command.h"

#include <charconv>

#include "absl/strings/ascii.h"

namespace scoria::resp {
namespace {

bool IsSpace(char c) { return absl::ascii_isspace(static_cast<unsigned char>(c)); }

// `rest` starts just after a backslash in double quotes, and is not empty.
char TakeEscape(std::string_view& rest) {
  unsigned char byte = 0;
  if (rest.size() >= 3 && rest[0] == 'x' &&
      std::from_chars(rest.data() + 1, rest.data() + 3, byte, 16).ptr == rest.data() + 3) {
    rest.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char letter = rest[0];
  rest.remove_prefix(1);
  const size_t named = std::string_view("nrtba").find(letter);
  return named == std::string_view::npos ? letter : "\n\r\t\b\a"[named];
}

// `rest` starts just after the opening quote.
bool TakeQuoted(std::string_view& rest, char quote, std::string& word) {
  while (!rest.empty()) {
    const char c = rest[0];
    rest.remove_prefix(1);
    if (c == quote) return rest.empty() || IsSpace(rest[0]);
    const bool escape = c == '\\' && !rest.empty() && (quote == '"' || rest[0] == '\'');
    word += escape ? TakeEscape(rest) : c;
  }
  return false;
}

}  // namespace

std::optional<std::vector<std::string>> SplitInlineCommand(std::string_view line) {
  std::vector<std::string> words;
  for (bool in_word = false; !line.empty();) {
    const char c = line[0];
    line.remove_prefix(1);
    if (IsSpace(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c != '"' && c != '\'') {
      words.back() += c;
    } else if (!TakeQuoted(line, c, words.back())) {
      return std::nullopt;
    }
  }
  return words;
}

}  // namespace scoria::resp
