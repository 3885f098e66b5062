// Parsers that need no database.

#include <fnmatch.h>

#include "fuzz/targets.h"
#include "resp/request_parser.h"
#include "util/glob.h"

namespace scoria::fuzz {
namespace {

using namespace std::string_literals;

std::pair<std::vector<Inputs>, absl::Status> Parse(std::string_view input, size_t piece) {
  resp::RequestParser parser;
  std::vector<Inputs> commands;
  for (size_t at = 0; at < input.size() && parser.error().ok(); at += piece) {
    parser.Append(input.substr(at, piece));
    for (; parser.Next(); parser.Pop()) {
      Require(!parser.words().empty(), "a command has no words");
      commands.emplace_back(parser.words().begin(), parser.words().end());
      if (parser.starts_run()) parser.Ahead();
    }
  }
  return {commands, parser.error()};
}

Inputs RespSeeds() {
  return {"*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$4\r\n\r\n\0\xff\r\n*1\r\n$4\r\nPING\r\n"s,
          "SET k \"a\\x00\\n\" 'b\\'c'\r\n\nGET k\n", "*0\r\n*-1\r\n*2\r\n$0\r\n\r\n$1\r\na\r\n",
          "*16777216\r\n$536870912\r\nab"};
}

void RunResp(std::string_view input) {
  const auto whole = Parse(input, input.size());
  for (const size_t piece : {1, 7}) {
    Require(Parse(input, piece) == whole, "the result depends on how the bytes arrive");
  }
}

// A pattern and a text, on a line each.
Inputs GlobSeeds() {
  return {"user:*:n?me\nuser:12:name", "[a-c][^x]\\*[\\]]\nby*]", "[z-a\nq",
          "*a*a*a*a*a*a*a*a*b\n" + std::string(60, 'a')};
}

void RunGlob(std::string_view input) {
  const std::string pattern(input.substr(0, input.find('\n')));
  const std::string text(input.substr(std::min(pattern.size() + 1, input.size())));
  const bool matches = GlobMatch(pattern, text);
  Require(!matches || text.starts_with(GlobPrefix(pattern)), "a match lacks the prefix");
  // Apart from classes, escapes and the empty text, the C library's patterns mean the same.
  if (!text.empty() && input.find_first_of("[\\\0"s) == std::string_view::npos) {
    Require(matches == (fnmatch(pattern.c_str(), text.c_str(), 0) == 0), "fnmatch disagrees");
  }
}

}  // namespace

const Target kResp{"resp", RespSeeds, RunResp};
const Target kGlob{"glob", GlobSeeds, RunGlob};

}  // namespace scoria::fuzz
