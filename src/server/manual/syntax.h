#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scoria::server {

// A part of a command's syntax, in the terms of COMMAND DOCS.
struct Argument {
  enum class Kind { kValue, kKeyword, kSequence, kChoice };

  Kind kind;
  // The word itself; for the last two kinds, that of the first part.
  std::string word;
  bool optional = false;
  bool repeated = false;
  std::vector<Argument> parts = {};
};

// Reads the syntax of a table row, such as "key [NX | XX] <A | B> item [item ...]", as a sequence.
// Brackets that are not closed end with the text.
std::vector<Argument> ParseSyntax(std::string_view syntax);

}  // namespace scoria::server
