#include <msgpack.h>

#include <cmath>

#include "script/interpreter.h"
#include "script/modules.h"

namespace scoria::script {
namespace {

// Deeper tables are packed as nil, which also ends cycles.
constexpr int kMaxPackDepth = 16;
constexpr char kUnpackedType[] = "cmsgpack.unpacked";
constexpr char kBadFormat[] = "Bad data format in input.";

int Append(void* state, const char* bytes, size_t size) {
  auto* const lua = static_cast<lua_State*>(state);
  std::string& packed = Interpreter::Of(lua).scratch().bytes;
  if (packed.size() + size > kMaxCodecBytes) luaL_error(lua, "The value is too large to pack.");
  packed.append(bytes, size);
  return 0;
}

void PackNumber(msgpack_packer& packer, double number) {
  if (const int64_t whole = ToInt64(number); static_cast<double>(whole) == number) {
    msgpack_pack_int64(&packer, whole);
  } else if (static_cast<float>(number) == number) {
    msgpack_pack_float(&packer, static_cast<float>(number));
  } else {
    msgpack_pack_double(&packer, number);
  }
}

void PackValue(lua_State* lua, msgpack_packer& packer, int depth);

// A table whose keys are 1 to n is an array, and any other a map.
void PackTable(lua_State* lua, msgpack_packer& packer, int depth) {
  luaL_checkstack(lua, 4, "the value is nested too deeply");
  int count = 0;
  double highest = 0;
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1), ++count) {
    const double key = lua_type(lua, -2) == LUA_TNUMBER ? lua_tonumber(lua, -2) : 0;
    highest = key >= 1 && key == std::trunc(key) ? std::max(highest, key) : HUGE_VAL;
  }
  if (highest == count) {
    msgpack_pack_array(&packer, count);
    for (int index = 1; index <= count; ++index) {
      lua_rawgeti(lua, -1, index);
      PackValue(lua, packer, depth);
    }
    return;
  }
  msgpack_pack_map(&packer, count);
  for (lua_pushnil(lua); lua_next(lua, -2) != 0;) {
    lua_pushvalue(lua, -2);
    PackValue(lua, packer, depth);
    PackValue(lua, packer, depth);
  }
}

// Pops the value.
void PackValue(lua_State* lua, msgpack_packer& packer, int depth) {
  const int type = lua_type(lua, -1);
  if (type == LUA_TSTRING) {
    const std::string_view text = ToText(lua, -1);
    msgpack_pack_str_with_body(&packer, text.data(), text.size());
  } else if (type == LUA_TNUMBER) {
    PackNumber(packer, lua_tonumber(lua, -1));
  } else if (type == LUA_TBOOLEAN) {
    lua_toboolean(lua, -1) ? msgpack_pack_true(&packer) : msgpack_pack_false(&packer);
  } else if (type == LUA_TTABLE && depth < kMaxPackDepth) {
    PackTable(lua, packer, depth + 1);
  } else {
    msgpack_pack_nil(&packer);
  }
  lua_pop(lua, 1);
}

int Pack(lua_State* lua) {
  const int count = lua_gettop(lua);
  luaL_argcheck(lua, count > 0, 0, "MessagePack pack needs input.");
  std::string& packed = Interpreter::Of(lua).scratch().bytes;
  packed.clear();
  msgpack_packer packer;
  msgpack_packer_init(&packer, lua, Append);
  for (int index = 1; index <= count; ++index) {
    lua_pushvalue(lua, index);
    PackValue(lua, packer, 0);
  }
  PushText(lua, packed);
  return 1;
}

void PushObject(lua_State* lua, const msgpack_object& object) {
  luaL_checkstack(lua, 3,
                  "too many return values at once; use unpack_one or unpack_limit instead.");
  const msgpack_object_union& value = object.via;
  switch (object.type) {
    case MSGPACK_OBJECT_NIL:
      return lua_pushnil(lua);
    case MSGPACK_OBJECT_BOOLEAN:
      return lua_pushboolean(lua, value.boolean ? 1 : 0);
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
      return lua_pushnumber(lua, static_cast<double>(value.i64));
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
      return lua_pushnumber(lua, value.f64);
    case MSGPACK_OBJECT_STR:
      return PushText(lua, {value.str.ptr, value.str.size});
    case MSGPACK_OBJECT_ARRAY:
      lua_createtable(lua, static_cast<int>(value.array.size), 0);
      for (uint32_t index = 0; index < value.array.size; ++index) {
        PushObject(lua, value.array.ptr[index]);
        lua_rawseti(lua, -2, static_cast<int>(index) + 1);
      }
      return;
    case MSGPACK_OBJECT_MAP:
      lua_newtable(lua);
      for (const msgpack_object_kv& pair : absl::MakeSpan(value.map.ptr, value.map.size)) {
        PushObject(lua, pair.key);
        PushObject(lua, pair.val);
        lua_rawset(lua, -3);
      }
      return;
    default:
      luaL_error(lua, kBadFormat);
  }
}

int FreeUnpacked(lua_State* lua) {
  msgpack_unpacked_destroy(static_cast<msgpack_unpacked*>(lua_touserdata(lua, 1)));
  return 0;
}

// Lua owns the result, so that it is freed after an error too.
msgpack_unpacked* PushUnpacked(lua_State* lua) {
  auto* const unpacked =
      static_cast<msgpack_unpacked*>(lua_newuserdata(lua, sizeof(msgpack_unpacked)));
  msgpack_unpacked_init(unpacked);
  luaL_getmetatable(lua, kUnpackedType);
  lua_setmetatable(lua, -2);
  return unpacked;
}

// Whether the first value has more elements, by its headers, than `bytes` could hold. The library
// allocates for a declared count before it has seen the elements.
bool DeclaresTooMuch(std::string_view bytes) {
  // For each marker from 0xc0 on: the bytes of its length, and its other bytes of fixed size.
  constexpr uint8_t kLengthBytes[32] = {0, 0, 0, 0, 1, 2, 4, 1, 2, 4, 0, 0, 0, 0, 0, 0,
                                        0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 2, 4, 2, 4};
  constexpr uint8_t kFixedBytes[32] = {0, 0, 0, 0, 0, 0, 0, 1, 1,  1, 4, 8, 1, 2, 4, 8,
                                       1, 2, 4, 8, 2, 3, 5, 9, 17, 0, 0, 0, 0, 0, 0, 0};
  uint64_t at = 0;
  for (uint64_t due = 1; due > 0; --due) {
    if (at + due > bytes.size()) return true;
    const auto marker = static_cast<uint8_t>(bytes[at++]);
    if (marker < 0x80 || marker >= 0xe0) continue;
    uint64_t length = marker < 0xc0 ? marker & (marker < 0xa0 ? 0x0f : 0x1f) : 0;
    if (marker >= 0xc0) {
      for (const char byte : bytes.substr(at, kLengthBytes[marker - 0xc0])) {
        length = length << 8 | static_cast<uint8_t>(byte);
      }
      at += kLengthBytes[marker - 0xc0] + kFixedBytes[marker - 0xc0];
    }
    if (marker < 0x90 || marker >= 0xde) {
      due += 2 * length;  // a map
    } else if (marker < 0xa0 || marker >= 0xdc) {
      due += length;  // an array
    } else {
      at += length;
    }
  }
  return false;
}

// Returns up to `limit` values from `start` on, after the offset of the next one, or -1. With
// neither a limit nor a start it returns all the values and nothing else.
int UnpackSome(lua_State* lua, int limit, int start) {
  const std::string_view bytes = CheckText(lua, 1);
  luaL_argcheck(lua, bytes.size() <= kMaxCodecBytes, 1, "the input is too long");
  const int size = static_cast<int>(bytes.size());
  if (start < 0 || limit < 0) {
    return luaL_error(lua, "Invalid request to unpack with offset of %d and limit of %d.", start,
                      size);
  }
  if (start > size) {
    return luaL_error(lua, "Start offset %d greater than input length %d.", start, size);
  }
  const bool all = limit == 0 && start == 0;
  msgpack_unpacked* const unpacked = PushUnpacked(lua);
  size_t offset = start;
  int count = 0;
  for (; offset < bytes.size() && (all || count < limit); ++count) {
    const auto outcome = DeclaresTooMuch(bytes.substr(offset))
                             ? MSGPACK_UNPACK_CONTINUE
                             : msgpack_unpack_next(unpacked, bytes.data(), bytes.size(), &offset);
    if (outcome != MSGPACK_UNPACK_SUCCESS) {
      msgpack_unpacked_destroy(unpacked);
      return luaL_error(
          lua, outcome == MSGPACK_UNPACK_CONTINUE ? "Missing bytes in input." : kBadFormat);
    }
    PushObject(lua, unpacked->data);
  }
  msgpack_unpacked_destroy(unpacked);
  if (all) return count;
  lua_pushinteger(lua, offset == bytes.size() ? -1 : static_cast<lua_Integer>(offset));
  lua_insert(lua, -count - 1);
  return count + 1;
}

int Unpack(lua_State* lua) { return UnpackSome(lua, 0, 0); }

int UnpackOne(lua_State* lua) { return UnpackSome(lua, 1, luaL_optint(lua, 2, 0)); }

int UnpackLimit(lua_State* lua) {
  const int limit = luaL_checkint(lua, 2);
  return UnpackSome(lua, limit, luaL_optint(lua, 3, 0));
}

}  // namespace

int OpenMessagePack(lua_State* lua) {
  static constexpr luaL_Reg kFunctions[] = {{"pack", NoThrow<Pack>},
                                            {"unpack", Unpack},
                                            {"unpack_one", UnpackOne},
                                            {"unpack_limit", UnpackLimit},
                                            {nullptr, nullptr}};
  luaL_newmetatable(lua, kUnpackedType);
  lua_pushcfunction(lua, FreeUnpacked);
  lua_setfield(lua, -2, "__gc");
  lua_newtable(lua);
  luaL_register(lua, nullptr, kFunctions);
  return 1;
}

}  // namespace scoria::script
