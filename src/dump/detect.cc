#include "dump/detect.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "dump/native_format.h"
#include "dump/rdb_reader.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

constexpr size_t kLookaheadBytes = 1024;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// What people are likely to bring, and what to do with it.
constexpr std::pair<std::string_view, std::string_view> kNeedsConverting[] = {
    {"\x1F\x8B", "compressed with gzip: pipe it through zcat"},
    {"\x28\xB5\x2F\xFD", "compressed with zstd: pipe it through zstdcat"},
    {"\xFD\x37zXZ", "compressed with xz: pipe it through xzcat"},
    {"PK\x03\x04", "a zip archive: unpack it"},
    {"\xFF\xFE", "in UTF-16: save it as UTF-8"},
    {"\xFE\xFF", "in UTF-16: save it as UTF-8"},
    {"[", "a JSON array, not JSON Lines: pipe it through jq -c '.[]'"},
};

}  // namespace

Content Detect(Input& input) {
  if (input.Peek(kByteOrderMark.size()) == kByteOrderMark) input.Take(kByteOrderMark.size());
  const std::string_view start = input.Peek(kLookaheadBytes);
  if (start.starts_with(native::kMagic)) return Content::kNative;
  if (rdb::HasHeader(start)) {
    return rdb::IsAofPreamble(start) ? Content::kAofPreamble : Content::kRdb;
  }
  const std::string_view text = ToStd(absl::StripLeadingAsciiWhitespace(ToAbsl(start)));
  for (const auto& [magic, advice] : kNeedsConverting) {
    if (text.starts_with(magic)) Reject(Cat("the file is ", advice));
  }
  const std::string_view first_word = text.substr(0, text.find_first_of(" \t\r\n"));
  const bool is_json = text.starts_with('{');
  if (!is_json && !text.starts_with('#') && !std::ranges::all_of(first_word, absl::ascii_isgraph)) {
    Reject(Cat("the file is no RDB, AOF, scoria dump, JSON Lines or commands: it starts with ",
               Quoted(start.substr(0, 12))));
  }
  // Commands on such lines would be read as the arguments of the first.
  const std::string_view first_line = text.substr(0, text.find('\n'));
  if (absl::StrContains(absl::StripTrailingAsciiWhitespace(ToAbsl(first_line)), "\r")) {
    Reject("lines end in a carriage return alone: pipe the file through tr '\\r' '\\n'");
  }
  return is_json ? Content::kJsonLines : Content::kCommands;
}

}  // namespace scoria::dump
