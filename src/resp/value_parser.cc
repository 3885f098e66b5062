#include "resp/value_parser.h"

#include "util/numbers.h"

namespace scoria::resp {
namespace {

using enum Value::Kind;

bool Take(std::string_view& bytes, Value& value);

bool TakeBulk(std::string_view& bytes, Value::Kind kind, int64_t size, Value& value) {
  if (size < 0) return true;
  if (bytes.size() < static_cast<uint64_t>(size) + 2) return false;
  value = {.kind = kind, .text = std::string(bytes.substr(0, size))};
  bytes.remove_prefix(size + 2);
  return true;
}

bool TakeItems(std::string_view& bytes, Value::Kind kind, int64_t count, Value& value) {
  if (count < 0) return true;
  value.kind = kind;
  for (; count > 0; --count) {
    if (!Take(bytes, value.items.emplace_back())) return false;
    if (kind == kMap && !Take(bytes, value.items.emplace_back())) return false;
  }
  return true;
}

bool Take(std::string_view& bytes, Value& value) {
  const size_t end = bytes.find("\r\n", 1);
  if (end == std::string_view::npos) return false;
  const char marker = bytes[0];
  const std::string_view line = bytes.substr(1, end - 1);
  bytes.remove_prefix(end + 2);

  constexpr Value::Kind kTextKinds[] = {kStatus, kError, kDouble, kBigNumber, kNull};
  if (const size_t at = std::string_view("+-,(_").find(marker); at != std::string_view::npos) {
    value = {.kind = kTextKinds[at], .text = std::string(line)};
    return true;
  }
  if (marker == '#') {
    value = {.kind = kBoolean, .integer = line == "t" ? 1 : 0};
    return true;
  }
  const std::optional<int64_t> number = ParseInt64(line);
  if (!number) return false;
  switch (marker) {
    case ':':
      value = {.kind = kInteger, .integer = *number};
      return true;
    case '$':
      return TakeBulk(bytes, kString, *number, value);
    case '=':
      return TakeBulk(bytes, kVerbatim, *number, value);
    case '*':
      return TakeItems(bytes, kArray, *number, value);
    case '%':
      return TakeItems(bytes, kMap, *number, value);
    case '~':
      return TakeItems(bytes, kSet, *number, value);
    case '>':
      return TakeItems(bytes, kPush, *number, value);
    default:
      return false;
  }
}

}  // namespace

std::optional<Value> TakeValue(std::string_view& bytes) {
  std::string_view rest = bytes;
  Value value;
  if (!Take(rest, value)) return std::nullopt;
  bytes = rest;
  return value;
}

}  // namespace scoria::resp
