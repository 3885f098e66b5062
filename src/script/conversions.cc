#include "script/conversions.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "script/interpreter.h"
#include "util/text.h"

namespace scoria::script {
namespace {

constexpr int kMaxReplyDepth = 1000;
// The slots that one level of nesting may use.
constexpr int kSlotsPerLevel = 8;
constexpr uint32_t kTablesPerPoll = 256;
constexpr size_t kVerbatimFormatBytes = 3;

std::string_view TakeLine(std::string_view& bytes, size_t size) {
  const std::string_view line = bytes.substr(0, size);
  bytes.remove_prefix(size + 2);
  return line;
}

void PushItems(lua_State* lua, char marker, int64_t count, std::string_view& bytes) {
  luaL_checkstack(lua, kSlotsPerLevel, "the reply is nested too deeply");
  const int size = static_cast<int>(std::min<int64_t>(count, INT32_MAX));
  const bool keyed = marker == '%' || marker == '~';
  lua_createtable(lua, keyed ? 0 : size, keyed ? size : 0);
  for (int index = 0; index < size; ++index) {
    PushReply(lua, bytes);
    if (keyed) {
      marker == '%' ? PushReply(lua, bytes) : lua_pushboolean(lua, 1);
      lua_rawset(lua, -3);
    } else {
      lua_rawseti(lua, -2, index + 1);
    }
  }
  if (keyed) WrapIn(lua, marker == '%' ? "map" : "set");
}

void PushVerbatim(lua_State* lua, std::string_view text) {
  PushText(lua, text.substr(kVerbatimFormatBytes + 1));
  WrapIn(lua, "string");
  PushText(lua, text.substr(0, kVerbatimFormatBytes));
  lua_setfield(lua, -2, "format");
  WrapIn(lua, "verbatim_string");
}

std::string_view UpToNul(std::string_view text) { return text.substr(0, text.find('\0')); }

class Writer {
 public:
  Writer(lua_State* lua, bool booleans, resp::Reply& reply)
      : lua_(lua), booleans_(booleans), reply_(reply), start_(reply.mark()) {}

  // Pops the value.
  void Write(int depth) {
    const int value = lua_gettop(lua_);
    switch (lua_type(lua_, value)) {
      case LUA_TSTRING:
        reply_.Bulk(ToText(lua_, value));
        CheckSize();
        break;
      case LUA_TNUMBER:
        reply_.Integer(ToInt64(lua_tonumber(lua_, value)));
        break;
      case LUA_TBOOLEAN:
        WriteBoolean(lua_toboolean(lua_, value) != 0);
        break;
      case LUA_TTABLE:
        WriteTable(value, depth + 1);
        CheckSize();
        break;
      default:
        reply_.Null();
    }
    lua_settop(lua_, value - 1);
  }

 private:
  // Tables may share their parts, so a reply can be far larger than its value.
  void CheckSize() {
    if (reply_.mark() - start_ > Interpreter::Of(lua_).memory_limit()) {
      RaiseText(lua_, "the script's reply exceeds its memory limit");
    }
  }

  void WriteBoolean(bool value) {
    if (booleans_) {
      reply_.Boolean(value);
    } else {
      value ? reply_.Integer(1) : reply_.Null();
    }
  }

  // Pushes the field only if it has that type.
  bool Has(int table, std::string_view name, int type) {
    if (PushField(lua_, table, name) == type) return true;
    lua_pop(lua_, 1);
    return false;
  }

  void WriteTable(int table, int depth) {
    if (++tables_ % kTablesPerPoll == 0) Interpreter::Of(lua_).Poll(lua_);
    if (depth > kMaxReplyDepth || lua_checkstack(lua_, kSlotsPerLevel) == 0) {
      reply_.RawError("ERR reached lua stack limit");
    } else if (Has(table, "err", LUA_TSTRING)) {
      const std::string_view text = UpToNul(ToText(lua_, -1));
      reply_.RawError(text.substr(0, text.find_last_not_of("\r\n") + 1));
      if (depth == 1) Interpreter::Of(lua_).activity().invocation->runner.Failed(text);
    } else if (Has(table, "ok", LUA_TSTRING)) {
      reply_.Status(UpToNul(ToText(lua_, -1)));
    } else if (Has(table, "double", LUA_TNUMBER)) {
      reply_.Double(lua_tonumber(lua_, -1));
    } else if (Has(table, "big_number", LUA_TSTRING)) {
      WriteBigNumber(std::string(ToText(lua_, -1)));
    } else if (Has(table, "verbatim_string", LUA_TTABLE) && Has(table + 1, "format", LUA_TSTRING) &&
               Has(table + 1, "string", LUA_TSTRING)) {
      WriteVerbatim(std::string(UpToNul(ToText(lua_, -2))), ToText(lua_, -1));
    } else if (Has(table, "map", LUA_TTABLE)) {
      WriteKeyed(/*values=*/true, depth);
    } else if (Has(table, "set", LUA_TTABLE)) {
      WriteKeyed(/*values=*/false, depth);
    } else {
      WriteArray(table, depth);
    }
  }

  void WriteBigNumber(std::string digits) {
    std::ranges::replace_if(digits, [](char c) { return c == '\r' || c == '\n'; }, ' ');
    reply_.resp3() ? reply_.Raw(Cat("(", digits, "\r\n")) : reply_.Bulk(digits);
  }

  void WriteVerbatim(std::string format, std::string_view text) {
    format.resize(kVerbatimFormatBytes, ' ');
    const size_t size = format.size() + 1 + text.size();
    reply_.resp3() ? reply_.Raw(Cat("=", size, "\r\n", format, ":", text, "\r\n"))
                   : reply_.Bulk(text);
  }

  void WriteKeyed(bool values, int depth) {
    const int table = lua_gettop(lua_);
    uint64_t count = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) ++count;
    values ? reply_.Map(count) : reply_.Set(count);
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0;) {
      lua_pushvalue(lua_, -2);
      Write(depth);
      values ? Write(depth) : lua_pop(lua_, 1);
    }
  }

  // It ends at the first nil.
  void WriteArray(int table, int depth) {
    int count = 0;
    for (lua_rawgeti(lua_, table, 1); !lua_isnil(lua_, -1); lua_rawgeti(lua_, table, count + 1)) {
      lua_pop(lua_, 1);
      ++count;
    }
    reply_.Array(count);
    for (int index = 1; index <= count; ++index) {
      lua_rawgeti(lua_, table, index);
      Write(depth);
    }
  }

  lua_State* const lua_;
  const bool booleans_;
  resp::Reply& reply_;
  const resp::Reply::Mark start_;
  uint32_t tables_ = 0;
};

}  // namespace

void PushReply(lua_State* lua, std::string_view& bytes) {
  const char marker = bytes[0];
  const std::string_view line = TakeLine(bytes, bytes.find('\r')).substr(1);
  int64_t number = 0;
  std::from_chars(line.data(), line.data() + line.size(), number);
  switch (marker) {
    case ':':
      return lua_pushnumber(lua, static_cast<double>(number));
    case '$':
      return number < 0 ? lua_pushboolean(lua, 0) : PushText(lua, TakeLine(bytes, number));
    case '=':
      return PushVerbatim(lua, TakeLine(bytes, number));
    case '_':
      return lua_pushnil(lua);
    case '#':
      return lua_pushboolean(lua, line == "t" ? 1 : 0);
    case ',':
      lua_pushnumber(lua, std::strtod(line.data(), nullptr));
      return WrapIn(lua, "double");
    case '+':
    case '-':
    case '(':
      PushText(lua, line);
      return WrapIn(lua, marker == '+' ? "ok" : marker == '-' ? "err" : "big_number");
    default:
      return number < 0 ? lua_pushboolean(lua, 0) : PushItems(lua, marker, number, bytes);
  }
}

void WriteValue(lua_State* lua, bool booleans, resp::Reply& reply) {
  Writer(lua, booleans, reply).Write(0);
}

}  // namespace scoria::script
