#include "server/manual/syntax.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace scoria::server {
namespace {

using Kind = Argument::Kind;

Argument Group(Kind kind, std::vector<Argument> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  std::string word = parts.empty() ? "" : parts[0].word;
  return {.kind = kind, .word = std::move(word), .parts = std::move(parts)};
}

// Makes one argument of the last two, as a choice.
void JoinLastTwo(std::vector<Argument>& sequence) {
  Argument last = std::move(sequence.back());
  sequence.pop_back();
  Argument& choice = sequence.back();
  if (choice.kind != Kind::kChoice)
    choice = {.kind = Kind::kChoice, .word = choice.word, .parts = {choice}};
  choice.parts.push_back(std::move(last));
}

// Reads up to and including the closing bracket. Outside any, | and ... bind to single arguments.
Argument TakeGroup(std::string_view& rest, bool bracketed) {
  std::vector<Argument> choices;
  std::vector<Argument> sequence;
  bool repeated = false;
  size_t join_at = 0;
  while (!rest.empty()) {
    const size_t size = std::max<size_t>(1, std::min(rest.find_first_of(" []<>()|"), rest.size()));
    const std::string_view word = rest.substr(0, size);
    rest.remove_prefix(size);
    if (word == "]" || word == ">" || word == ")") break;
    if (word == "[" || word == "<" || word == "(") {
      sequence.push_back(TakeGroup(rest, true));
      sequence.back().optional |= word == "[";
    } else if (word == "|" && !bracketed) {
      join_at = sequence.size() + 1;
    } else if (word == "|") {
      choices.push_back(Group(Kind::kSequence, std::exchange(sequence, {})));
    } else if (word == "...") {
      (bracketed || sequence.empty() ? repeated : sequence.back().repeated) = true;
    } else if (word != " ") {
      const bool keyword = std::ranges::none_of(word, absl::ascii_islower);
      sequence.push_back({keyword ? Kind::kKeyword : Kind::kValue, std::string(word)});
    }
    if (join_at > 1 && sequence.size() == join_at) {
      JoinLastTwo(sequence);
      join_at = 0;
    }
  }
  choices.push_back(Group(Kind::kSequence, std::move(sequence)));
  Argument group = Group(Kind::kChoice, std::move(choices));
  group.repeated |= repeated;
  return group;
}

bool SameWords(const Argument& a, const Argument& b) {
  return a.word == b.word && std::ranges::equal(a.parts, b.parts, SameWords);
}

// Turns "a b [a b ...]" into one repeated argument.
void FoldRepeats(Argument& argument) {
  std::vector<Argument> folded;
  for (Argument& part : argument.parts) {
    FoldRepeats(part);
    const std::vector<Argument> unit =
        part.kind == Kind::kSequence ? part.parts : std::vector{part};
    if (argument.kind == Kind::kSequence && part.optional && part.repeated &&
        folded.size() >= unit.size() &&
        std::equal(unit.rbegin(), unit.rend(), folded.rbegin(), SameWords)) {
      folded.resize(folded.size() - unit.size());
      part.optional = false;
    }
    folded.push_back(std::move(part));
  }
  argument.parts = std::move(folded);
}

}  // namespace

std::vector<Argument> ParseSyntax(std::string_view syntax) {
  Argument whole = TakeGroup(syntax, false);
  FoldRepeats(whole);
  if (whole.kind == Kind::kSequence && !whole.optional && !whole.repeated) return whole.parts;
  return {whole};
}

}  // namespace scoria::server
