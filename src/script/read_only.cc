#include "script/read_only.h"

namespace scoria::script {
namespace {

constexpr char kRefusal[] = "Attempt to modify a readonly table";
// In the registry: what getmetatable() gives for every stand-in.
constexpr char kMask[] = "read-only metatable";

int RefuseAssignment(lua_State* lua) { return luaL_error(lua, kRefusal); }

bool IsStandIn(lua_State* lua, int index) {
  if (luaL_getmetafield(lua, index, "__newindex") == 0) return false;
  const bool refuses = lua_tocfunction(lua, -1) == RefuseAssignment;
  lua_pop(lua, 1);
  return refuses;
}

int ReadThrough(lua_State* lua) {
  if (IsStandIn(lua, 1)) {
    luaL_getmetafield(lua, 1, "__index");
    lua_replace(lua, 1);
  }
  return CallWrapped(lua);
}

int WriteUnlessReadOnly(lua_State* lua) {
  return IsStandIn(lua, 1) ? RaiseText(lua, kRefusal) : CallWrapped(lua);
}

}  // namespace

void SupportReadOnlyTables(lua_State* lua) {
  lua_newtable(lua);
  MakeReadOnly(lua);
  lua_getmetatable(lua, -1);
  lua_pushvalue(lua, -2);
  lua_setfield(lua, -2, "__metatable");
  lua_pop(lua, 1);
  lua_setfield(lua, LUA_REGISTRYINDEX, kMask);

  Wrap(lua, "next", ReadThrough);
  Wrap(lua, "rawget", ReadThrough);
  Wrap(lua, "rawset", WriteUnlessReadOnly);
  Wrap(lua, "setmetatable", WriteUnlessReadOnly);
  // pairs() returns its upvalue as the iterator.
  lua_getfield(lua, -1, "pairs");
  lua_getfield(lua, -2, "next");
  lua_setupvalue(lua, -2, 1);
  lua_getfield(lua, -2, "table");
  Wrap(lua, "insert", WriteUnlessReadOnly);
  lua_pop(lua, 2);
}

void MakeReadOnly(lua_State* lua) {
  WrapIn(lua, "__index");
  lua_pushcfunction(lua, RefuseAssignment);
  lua_setfield(lua, -2, "__newindex");
  lua_getfield(lua, LUA_REGISTRYINDEX, kMask);
  lua_setfield(lua, -2, "__metatable");
  lua_newtable(lua);
  lua_insert(lua, -2);
  lua_setmetatable(lua, -2);
}

void Redirect(lua_State* lua, int index) {
  lua_getmetatable(lua, index);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, "__index");
  lua_pop(lua, 1);
}

}  // namespace scoria::script
