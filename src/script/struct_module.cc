#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "script/modules.h"

// struct.pack(), unpack() and size(): C structures as strings. docs/scripting.md has the format.
namespace scoria::script {
namespace {

constexpr int kMaxIntegerBytes = 32;
constexpr int kDefaultAlignment = 8;

struct Field {
  enum Kind { kSigned, kUnsigned, kFloat, kChars, kString, kPadding } kind;
  // Zero for a string, and for "c0".
  size_t size;
};

// Walks the format, which is the first argument.
class Format {
 public:
  // As in Redis, size() passes over letters and digits that are not options.
  enum class Unknown { kRefuse, kSkip };
  explicit Format(lua_State* lua, Unknown unknown = Unknown::kRefuse)
      : lua_(lua), unknown_(unknown), rest_(luaL_checkstring(lua, 1)) {}

  // Returns false at the end.
  bool Next(Field& field) {
    while (!rest_.empty()) {
      const char option = rest_[0];
      rest_.remove_prefix(1);
      if (option == '<' || option == '>') {
        big_endian_ = option == '>';
      } else if (option == '!') {
        alignment_ = TakeNumber(kDefaultAlignment);
        if (!std::has_single_bit(alignment_)) {
          luaL_error(lua_, "alignment %d is not a power of 2", static_cast<int>(alignment_));
        }
      } else if (const std::optional<Field> known = FieldFor(option)) {
        field = *known;
        return true;
      } else if (option != ' ' && (unknown_ == Unknown::kRefuse || !absl::ascii_isalnum(option))) {
        luaL_argerror(lua_, 1, lua_pushfstring(lua_, "invalid format option '%c'", option));
      }
    }
    return false;
  }

  size_t PaddingBefore(const Field& field, size_t offset) const {
    if (field.size == 0 || field.kind == Field::kChars) return 0;
    const size_t unit = std::min(field.size, alignment_);
    return (unit - (offset & (unit - 1))) & (unit - 1);
  }

  // Which byte of a number, counting from the least, comes at `position`.
  size_t Significance(const Field& field, size_t position) const {
    return big_endian_ ? field.size - 1 - position : position;
  }

 private:
  size_t TakeNumber(int otherwise) {
    if (rest_.empty() || rest_[0] < '0' || rest_[0] > '9') return otherwise;
    int number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc()) luaL_error(lua_, "integral size overflow");
    rest_.remove_prefix(end - rest_.data());
    return number;
  }

  std::optional<Field> FieldFor(char option) {
    const Field::Kind integer = option >= 'a' ? Field::kSigned : Field::kUnsigned;
    switch (option) {
      case 'b':
      case 'B':
        return Field{integer, 1};
      case 'h':
      case 'H':
        return Field{integer, 2};
      case 'l':
      case 'L':
      case 'T':
        return Field{integer, 8};
      case 'i':
      case 'I': {
        const size_t size = TakeNumber(4);
        if (size > kMaxIntegerBytes) {
          luaL_error(lua_, "integral size %d is larger than limit of %d", static_cast<int>(size),
                     kMaxIntegerBytes);
        }
        return Field{integer, size};
      }
      case 'f':
        return Field{Field::kFloat, sizeof(float)};
      case 'd':
        return Field{Field::kFloat, sizeof(double)};
      case 'c':
        return Field{Field::kChars, TakeNumber(1)};
      case 's':
        return Field{Field::kString, 0};
      case 'x':
        return Field{Field::kPadding, 1};
      default:
        return std::nullopt;
    }
  }

  lua_State* const lua_;
  const Unknown unknown_;
  std::string_view rest_;
  bool big_endian_ = std::endian::native == std::endian::big;
  size_t alignment_ = 1;
};

uint64_t BitsOf(const Field& field, double number) {
  if (field.kind != Field::kFloat) {
    return number >= 0 && number < 0x1p64 ? static_cast<uint64_t>(number) : ToInt64(number);
  }
  return field.size == sizeof(float) ? std::bit_cast<uint32_t>(static_cast<float>(number))
                                     : std::bit_cast<uint64_t>(number);
}

double NumberOf(const Field& field, uint64_t bits) {
  if (field.kind == Field::kFloat) {
    return field.size == sizeof(float) ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                       : std::bit_cast<double>(bits);
  }
  if (field.kind == Field::kUnsigned || field.size == 0) return static_cast<double>(bits);
  const size_t unused = 64 - 8 * std::min(field.size, sizeof bits);
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

int Pack(lua_State* lua) {
  Format format(lua);
  // A missing argument is then this nil, and not a piece of the buffer.
  lua_pushnil(lua);
  luaL_Buffer packed;
  luaL_buffinit(lua, &packed);
  size_t offset = 0;
  const auto add = [&](std::string_view bytes) {
    luaL_addlstring(&packed, bytes.data(), bytes.size());
    offset += bytes.size();
  };
  const auto add_byte = [&](char byte) { add({&byte, 1}); };
  int argument = 2;
  for (Field field; format.Next(field);) {
    for (size_t left = format.PaddingBefore(field, offset); left > 0; --left) add_byte(0);
    if (field.kind == Field::kPadding) {
      add_byte(0);
    } else if (field.kind == Field::kChars || field.kind == Field::kString) {
      const std::string_view text = CheckText(lua, argument++);
      luaL_argcheck(lua, text.size() >= field.size, argument, "string too short");
      add(field.size == 0 ? text : text.substr(0, field.size));
      if (field.kind == Field::kString) add_byte(0);
    } else {
      const uint64_t bits = BitsOf(field, luaL_checknumber(lua, argument++));
      for (size_t position = 0; position < field.size; ++position) {
        const size_t byte = format.Significance(field, position);
        add_byte(static_cast<char>(byte < sizeof bits ? bits >> (8 * byte) : 0));
      }
    }
  }
  luaL_pushresult(&packed);
  return 1;
}

// Returns the values, and then the position after them.
int Unpack(lua_State* lua) {
  Format format(lua);
  const std::string_view data = CheckText(lua, 2);
  const lua_Integer start = luaL_optinteger(lua, 3, 1);
  luaL_argcheck(lua, start > 0, 3, "offset must be 1 or greater");
  size_t offset = start - 1;
  const auto take = [&](size_t size) {
    luaL_argcheck(lua, size <= data.size() && offset <= data.size() - size, 2,
                  "data string too short");
    return std::string_view(data.data() + std::exchange(offset, offset + size), size);
  };
  const int base = lua_gettop(lua);
  for (Field field; format.Next(field);) {
    offset += format.PaddingBefore(field, offset);
    std::string_view bytes = take(field.size);
    luaL_checkstack(lua, 2, "too many results");
    if (field.kind == Field::kString) {
      const size_t end = data.find('\0', offset);
      if (end == std::string_view::npos) return luaL_error(lua, "unfinished string in data");
      PushText(lua, take(end - offset));
      ++offset;
    } else if (field.kind == Field::kChars) {
      if (field.size == 0) {
        if (lua_gettop(lua) == base || !lua_isnumber(lua, -1)) {
          return luaL_error(lua, "format 'c0' needs a previous size");
        }
        bytes = take(ToInt64(lua_tonumber(lua, -1)));
        lua_pop(lua, 1);
      }
      PushText(lua, bytes);
    } else if (field.kind != Field::kPadding) {
      uint64_t bits = 0;
      for (size_t position = 0; position < field.size; ++position) {
        const size_t byte = format.Significance(field, position);
        if (byte < sizeof bits) bits |= uint64_t{static_cast<uint8_t>(bytes[position])} << 8 * byte;
      }
      lua_pushnumber(lua, NumberOf(field, bits));
    }
  }
  lua_pushnumber(lua, static_cast<double>(offset + 1));
  return lua_gettop(lua) - base;
}

int Size(lua_State* lua) {
  Format format(lua, Format::Unknown::kSkip);
  size_t size = 0;
  for (Field field; format.Next(field);) {
    luaL_argcheck(lua, field.kind != Field::kString, 1, "option 's' has no fixed size");
    luaL_argcheck(lua, field.kind != Field::kChars || field.size != 0, 1,
                  "option 'c0' has no fixed size");
    size += format.PaddingBefore(field, size) + field.size;
  }
  lua_pushnumber(lua, static_cast<double>(size));
  return 1;
}

}  // namespace

int OpenStruct(lua_State* lua) {
  static constexpr luaL_Reg kFunctions[] = {
      {"pack", Pack}, {"unpack", Unpack}, {"size", Size}, {nullptr, nullptr}};
  lua_newtable(lua);
  luaL_register(lua, nullptr, kFunctions);
  return 1;
}

}  // namespace scoria::script
