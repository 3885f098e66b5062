#pragma once

#include <cstdint>
#include <exception>
#include <lua.hpp>
#include <string_view>

// Lua reports errors with longjmp. So a function that calls into Lua holds no object with a
// destructor while it does, and no C++ exception may unwind through Lua's frames.
namespace scoria::script {

// The most that cjson and cmsgpack encode or decode at once. Their buffers are not Lua's memory.
inline constexpr size_t kMaxCodecBytes = size_t{128} << 20;

// Empty unless the value is a string, or a number, which this turns into one.
inline std::string_view ToText(lua_State* lua, int index) {
  size_t size = 0;
  const char* const text = lua_tolstring(lua, index, &size);
  return {text, size};
}

inline std::string_view CheckText(lua_State* lua, int argument) {
  luaL_checkstring(lua, argument);
  return ToText(lua, argument);
}

inline void PushText(lua_State* lua, std::string_view text) {
  lua_pushlstring(lua, text.data(), text.size());
}

// Pushes a field, ignoring metatables, and returns its type. `table` is a positive index.
inline int PushField(lua_State* lua, int table, std::string_view name) {
  PushText(lua, name);
  lua_rawget(lua, table);
  return lua_type(lua, -1);
}

// Replaces the top value with a table that holds it under `name`.
inline void WrapIn(lua_State* lua, const char* name) {
  lua_createtable(lua, 0, 1);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, name);
}

// Raises `text` without the position that luaL_error() adds.
inline int RaiseText(lua_State* lua, std::string_view text) {
  PushText(lua, text);
  return lua_error(lua);
}

// Rounds towards zero. What does not fit becomes the least integer, as in Redis on x86-64.
inline int64_t ToInt64(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<int64_t>(number) : INT64_MIN;
}

// For a function that Lua calls and that allocates with C++.
template <lua_CFunction kFunction>
int NoThrow(lua_State* lua) {
  try {
    return kFunction(lua);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is handled below
    // The jump has to wait until the exception is destroyed.
  }
  return RaiseText(lua, "not enough memory");
}

// Replaces the C function `name` of the top table with `wrapper`, which can CallWrapped().
inline void Wrap(lua_State* lua, const char* name, lua_CFunction wrapper) {
  lua_getfield(lua, -1, name);
  // The original runs in the wrapper's frame, and looks for its own upvalue there.
  if (lua_getupvalue(lua, -1, 1) == nullptr) lua_pushnil(lua);
  lua_insert(lua, -2);
  lua_pushcclosure(lua, wrapper, 2);
  lua_setfield(lua, -2, name);
}

inline int CallWrapped(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(2))(lua); }

}  // namespace scoria::script
