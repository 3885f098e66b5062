#include "script/modules.h"

extern "C" {
#include <lua-cjson.h>
}

// cjson ends the process if a buffer cannot grow, and recurses as deep as it is allowed to. These
// wrappers keep it well short of both.
namespace scoria::script {
namespace {

constexpr int kMaxDepth = 1000;
// Of the nulls that a sparse array may be padded with for each value.
constexpr int kMaxSparseness = 32;
constexpr size_t kBytesPerValue = 32;

// Adds about the encoded size of the top value to `bytes`. Returns false on reaching a depth at
// which cjson gives up by itself.
bool Measure(lua_State* lua, int depth, size_t& bytes) {
  const int type = lua_type(lua, -1);
  bytes += kBytesPerValue + (type == LUA_TSTRING ? lua_objlen(lua, -1) : 0);
  if (bytes > kMaxCodecBytes) luaL_error(lua, "Cannot serialise, the value is too large");
  if (type != LUA_TTABLE) return true;
  if (depth > kMaxDepth) return false;
  luaL_checkstack(lua, 2, "Cannot serialise, excessive nesting");
  for (lua_pushnil(lua); lua_next(lua, -2) != 0; lua_pop(lua, 1)) {
    if (lua_type(lua, -2) == LUA_TSTRING) bytes += lua_objlen(lua, -2);
    if (!Measure(lua, depth + 1, bytes)) return false;
  }
  return true;
}

int Encode(lua_State* lua) {
  if (lua_gettop(lua) == 1) {
    size_t bytes = 0;
    Measure(lua, 1, bytes);
    lua_settop(lua, 1);
  }
  return CallWrapped(lua);
}

int Decode(lua_State* lua) {
  luaL_argcheck(lua, ToText(lua, 1).size() <= kMaxCodecBytes, 1, "the text is too long");
  return CallWrapped(lua);
}

void CheckSetting(lua_State* lua, int argument, int min, int max) {
  const double value = luaL_optnumber(lua, argument, min);
  if (!(value >= min && value <= max)) {
    luaL_argerror(lua, argument,
                  lua_pushfstring(lua, "expected integer between %d and %d", min, max));
  }
}

int SetMaxDepth(lua_State* lua) {
  CheckSetting(lua, 1, 1, kMaxDepth);
  return CallWrapped(lua);
}

int SetSparseness(lua_State* lua) {
  CheckSetting(lua, 2, 1, kMaxSparseness);
  CheckSetting(lua, 3, 0, kMaxSparseness);
  return CallWrapped(lua);
}

}  // namespace

int OpenJson(lua_State* lua) {
  luaopen_cjson(lua);
  Wrap(lua, "encode", Encode);
  Wrap(lua, "decode", Decode);
  Wrap(lua, "encode_max_depth", SetMaxDepth);
  Wrap(lua, "decode_max_depth", SetMaxDepth);
  Wrap(lua, "encode_sparse_array", SetSparseness);
  lua_pushcfunction(lua, OpenJson);
  lua_setfield(lua, -2, "new");
  return 1;
}

}  // namespace scoria::script
