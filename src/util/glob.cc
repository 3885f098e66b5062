#include "util/glob.h"

#include <algorithm>

namespace scoria {
namespace {

// `at` is just past the opening bracket, and ends just past the class. An unclosed class runs to
// the end of the pattern.
bool MatchClass(std::string_view pattern, size_t& at, char c) {
  const bool negated = at < pattern.size() && pattern[at] == '^';
  if (negated) ++at;
  bool found = false;
  while (at < pattern.size()) {
    const size_t left = pattern.size() - at;
    if (pattern[at] == '\\' && left >= 2) {
      found |= pattern[at + 1] == c;
      at += 2;
    } else if (pattern[at] == ']') {
      ++at;
      break;
    } else if (left >= 3 && pattern[at + 1] == '-') {
      const auto [low, high] = std::minmax(pattern[at], pattern[at + 2]);
      found |= low <= c && c <= high;
      at += 3;
    } else {
      found |= pattern[at++] == c;
    }
  }
  return found != negated;
}

// Matches `c` with the item at `at`, which is not a star, and moves past that item.
bool MatchItem(std::string_view pattern, size_t& at, char c) {
  const char item = pattern[at++];
  if (item == '?') return true;
  if (item == '[') return MatchClass(pattern, at, c);
  if (item == '\\' && at < pattern.size()) return pattern[at++] == c;
  return item == c;
}

}  // namespace

bool GlobMatch(std::string_view pattern, std::string_view text) {
  size_t at = 0;
  size_t matched = 0;
  // Only the latest star ever has to take more text, so nothing earlier is tried again.
  size_t after_star = std::string_view::npos;
  size_t star_reach = 0;
  while (matched < text.size()) {
    if (at < pattern.size() && pattern[at] == '*') {
      after_star = ++at;
      star_reach = matched;
      if (at == pattern.size()) return true;
    } else if (at < pattern.size() && MatchItem(pattern, at, text[matched])) {
      ++matched;
    } else if (after_star != std::string_view::npos) {
      at = after_star;
      matched = ++star_reach;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

std::string GlobPrefix(std::string_view pattern) {
  std::string prefix;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '*' || pattern[at] == '?' || pattern[at] == '[') break;
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    prefix += pattern[at];
  }
  return prefix;
}

}  // namespace scoria
