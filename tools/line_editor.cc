#include "line_editor.h"

#include <editline/readline.h>

#include <clocale>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "absl/strings/ascii.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

constexpr int kHistoryLines = 1000;

// libedit's callbacks take no state.
std::vector<std::string> known_phrases;
std::vector<std::string> matches;

char* NextMatch(const char* /*word*/, int index) {
  return index < std::ssize(matches) ? strdup(matches[index].c_str()) : nullptr;
}

// Offers the next word of each phrase that the line so far begins, in the case being typed.
char** Complete(const char* word, int start, int end) {
  rl_attempted_completion_over = 1;
  const std::string_view line(rl_line_buffer, end);
  const std::string typed = Uppercase(line);
  const bool lower = !line.empty() && absl::ascii_islower(line.front());
  matches.clear();
  for (const std::string& phrase : known_phrases) {
    if (!phrase.starts_with(typed) || phrase.find(' ', start) != std::string::npos) continue;
    matches.push_back(lower ? Lowercase(phrase.substr(start)) : phrase.substr(start));
  }
  return rl_completion_matches(word, NextMatch);
}

std::string HistoryFile() {
  if (const char* const chosen = std::getenv("SCORIA_HISTORY")) return chosen;
  const char* const home = std::getenv("HOME");
  return home != nullptr ? Cat(home, "/.scoria_history") : "";
}

}  // namespace

LineEditor::LineEditor(std::vector<std::string> phrases) : history_file_(HistoryFile()) {
  known_phrases = std::move(phrases);
  // Or libedit drops what is not ASCII.
  std::setlocale(LC_CTYPE, "");
  rl_attempted_completion_function = Complete;
  using_history();
  stifle_history(kHistoryLines);
  if (!history_file_.empty()) read_history(history_file_.c_str());
}

std::optional<std::string> LineEditor::Read(const std::string& prompt) {
  const std::unique_ptr<char, void (*)(void*)> line(readline(prompt.c_str()), std::free);
  if (!line) return std::nullopt;
  if (*line != '\0') {
    add_history(line.get());
    if (!history_file_.empty()) write_history(history_file_.c_str());
  }
  return line.get();
}

}  // namespace scoria::tool
