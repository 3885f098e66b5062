#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace scoria {

// A reply to a command, in the terms of the Redis protocol.
struct Value {
  enum class Kind {
    kNull,
    kStatus,
    kError,
    kString,
    kInteger,
    kArray,
    // Only RESP3 has the rest.
    kDouble,
    kBoolean,
    kBigNumber,
    kVerbatim,
    kMap,
    kSet,
    kPush,
  };

  Kind kind = Kind::kNull;
  // Of kInteger; 0 or 1 for kBoolean.
  int64_t integer = 0;
  // Of the other kinds that have no items. A kVerbatim starts with its format, such as "txt:".
  std::string text = {};
  // A kMap has each key followed by its value.
  std::vector<Value> items = {};

  friend bool operator==(const Value&, const Value&) = default;
};

}  // namespace scoria
