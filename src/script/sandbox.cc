#include "script/sandbox.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>

#include "script/interpreter.h"
#include "script/modules.h"
#include "script/read_only.h"

extern "C" {
#include <lua-bitop.h>
}

namespace scoria::script {
namespace {

// Lua's matcher recurses once for each of these characters in a pattern.
constexpr std::string_view kRecursingInPatterns = "?*+-()";
constexpr std::ptrdiff_t kMaxPatternDepth = 2000;

// Their addresses are the registry's keys for the real tables of globals.
char all_globals;
char loading_globals;

void PushRealGlobals(lua_State* lua, Globals globals) {
  lua_pushlightuserdata(lua, globals == Globals::kAll ? &all_globals : &loading_globals);
  lua_rawget(lua, LUA_REGISTRYINDEX);
}

int RefuseMissingName(lua_State* lua) {
  if (!lua_isstring(lua, 2)) return luaL_error(lua, "a global's name must be a string or number");
  return luaL_error(lua, "Script attempted to access nonexistent global variable '%s'",
                    lua_tostring(lua, 2));
}

// Makes it an error to read what the top table lacks.
void MakeStrict(lua_State* lua) {
  lua_pushcfunction(lua, RefuseMissingName);
  WrapIn(lua, "__index");
  lua_setmetatable(lua, -2);
}

int LoadResult(lua_State* lua, std::string_view source, const char* name) {
  if (LoadSource(lua, source, name) == 0) return 1;
  lua_pushnil(lua);
  lua_insert(lua, -2);
  return 2;
}

int LoadString(lua_State* lua) {
  const std::string_view source = CheckText(lua, 1);
  return LoadResult(lua, source, luaL_optstring(lua, 2, source.data()));
}

int LoadPieces(lua_State* lua) {
  const char* const name = luaL_optstring(lua, 2, "=(load)");
  luaL_checktype(lua, 1, LUA_TFUNCTION);
  luaL_Buffer source;
  luaL_buffinit(lua, &source);
  while (true) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 0, 1);
    if (ToText(lua, -1).empty()) break;
    luaL_addvalue(&source);
  }
  lua_pop(lua, 1);
  luaL_pushresult(&source);
  return LoadResult(lua, ToText(lua, -1), name);
}

// As in Redis, pcall() turns an error reply into its text.
int ProtectedCall(lua_State* lua) {
  const int results = CallWrapped(lua);
  if (lua_toboolean(lua, 1) || !lua_istable(lua, 2)) return results;
  PushField(lua, 2, "err");
  lua_isstring(lua, -1) ? lua_replace(lua, 2) : lua_pop(lua, 1);
  return results;
}

// Lua's own count of the range overflows.
int Unpack(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const int64_t first = luaL_optint(lua, 2, 1);
  const int64_t last = luaL_optint(lua, 3, static_cast<int>(lua_objlen(lua, 1)));
  if (last - first >= LUAI_MAXCSTACK) return luaL_error(lua, "too many results to unpack");
  return CallWrapped(lua);
}

int Match(lua_State* lua) {
  const auto recurses = [](char c) { return kRecursingInPatterns.find(c) != std::string::npos; };
  const std::string_view pattern = ToText(lua, 2);
  if (std::ssize(pattern) > kMaxPatternDepth &&
      std::ranges::count_if(pattern, recurses) > kMaxPatternDepth) {
    return luaL_error(lua, "pattern too complex");
  }
  return CallWrapped(lua);
}

int Find(lua_State* lua) { return lua_toboolean(lua, 4) ? CallWrapped(lua) : Match(lua); }

// Each coroutine counts its instructions afresh, so a tree of short ones would never poll.
int NewCoroutine(lua_State* lua) {
  Interpreter::Of(lua).Poll(lua);
  return CallWrapped(lua);
}

// bit.tohex() overruns its buffer when it negates the least integer.
int ToHex(lua_State* lua) {
  if (!lua_isnoneornil(lua, 2)) {
    lua_pushnumber(lua, std::fmin(std::fmax(luaL_checknumber(lua, 2), -8), 8));
    lua_replace(lua, 2);
  }
  return CallWrapped(lua);
}

// Redis's sequence, which also leaves the process's rand() alone.
int Random(lua_State* lua) {
  const long drawn = nrand48(Interpreter::Of(lua).random_state().data());
  const double fraction = static_cast<double>(drawn % INT32_MAX) / INT32_MAX;
  const int arguments = lua_gettop(lua);
  if (arguments > 2) return luaL_error(lua, "wrong number of arguments");
  if (arguments == 0) {
    lua_pushnumber(lua, fraction);
    return 1;
  }
  const double low = arguments == 2 ? luaL_checkint(lua, 1) : 1;
  const double high = luaL_checkint(lua, arguments);
  luaL_argcheck(lua, low <= high, arguments, "interval is empty");
  lua_pushnumber(lua, std::floor(fraction * (high - low + 1)) + low);
  return 1;
}

int SeedRandom(lua_State* lua) {
  const auto seed = static_cast<uint32_t>(luaL_checkint(lua, 1));
  Interpreter::Of(lua).random_state() = {0x330E, static_cast<uint16_t>(seed),
                                         static_cast<uint16_t>(seed >> 16)};
  return 0;
}

int OpenOs(lua_State* lua) {
  lua_pushcfunction(lua, [](lua_State* thread) {
    lua_pushnumber(thread, static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
    return 1;
  });
  WrapIn(lua, "clock");
  return 1;
}

constexpr luaL_Reg kModules[] = {{"table", luaopen_table}, {"string", luaopen_string},
                                 {"math", luaopen_math},   {"bit", luaopen_bit},
                                 {"os", OpenOs},           {"redis", OpenRedis},
                                 {"cjson", OpenJson},      {"cmsgpack", OpenMessagePack},
                                 {"struct", OpenStruct}};

// Wraps functions of the global table `module`.
void WrapAll(lua_State* lua, const char* module, std::initializer_list<luaL_Reg> wrappers) {
  lua_getglobal(lua, module);
  for (const auto& [name, wrapper] : wrappers) Wrap(lua, name, wrapper);
  lua_pop(lua, 1);
}

void OpenModules(lua_State* lua) {
  lua_pushcfunction(lua, luaopen_base);
  lua_call(lua, 0, 0);
  for (const auto& [name, open] : kModules) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    lua_setglobal(lua, name);
  }
  for (const char* name : {"dofile", "loadfile", "print", "getfenv", "setfenv", "newproxy"}) {
    lua_pushnil(lua);
    lua_setglobal(lua, name);
  }
  lua_register(lua, "load", LoadPieces);
  lua_register(lua, "loadstring", LoadString);
  WrapAll(lua, "_G", {{"pcall", ProtectedCall}, {"unpack", Unpack}});
  WrapAll(lua, "string",
          {{"find", Find}, {"match", Match}, {"gmatch", Match}, {"gfind", Match}, {"gsub", Match}});
  WrapAll(lua, "coroutine", {{"create", NoThrow<NewCoroutine>}, {"wrap", NoThrow<NewCoroutine>}});
  WrapAll(lua, "bit", {{"tohex", ToHex}});
  WrapAll(lua, "math", {{"random", Random}, {"randomseed", SeedRandom}});
}

void MakeGlobalReadOnly(lua_State* lua, const char* name) {
  lua_getglobal(lua, name);
  MakeReadOnly(lua);
  lua_setglobal(lua, name);
}

void HideStringMetatable(lua_State* lua) {
  lua_pushliteral(lua, "");
  lua_getmetatable(lua, -1);
  lua_getglobal(lua, "string");
  WrapIn(lua, "__index");
  MakeReadOnly(lua);
  lua_setfield(lua, -2, "__metatable");
  lua_pop(lua, 2);
}

}  // namespace

void OpenSandbox(lua_State* lua) {
  OpenModules(lua);
  lua_pushlightuserdata(lua, &all_globals);
  lua_pushvalue(lua, LUA_GLOBALSINDEX);
  SupportReadOnlyTables(lua);
  for (const luaL_Reg& module : kModules) MakeGlobalReadOnly(lua, module.name);
  MakeGlobalReadOnly(lua, "coroutine");
  MakeGlobalReadOnly(lua, "_G");
  HideStringMetatable(lua);
  MakeStrict(lua);
  lua_rawset(lua, LUA_REGISTRYINDEX);
  lua_getglobal(lua, "_G");
  lua_replace(lua, LUA_GLOBALSINDEX);

  lua_pushlightuserdata(lua, &loading_globals);
  OpenRedisForLoading(lua);
  MakeStrict(lua);
  MakeReadOnly(lua);
  WrapIn(lua, "redis");
  MakeStrict(lua);
  lua_rawset(lua, LUA_REGISTRYINDEX);
}

void ShowGlobals(lua_State* lua, Globals globals) {
  PushRealGlobals(lua, globals);
  Redirect(lua, LUA_GLOBALSINDEX);
}

void SetGlobal(lua_State* lua, std::string_view name) {
  PushRealGlobals(lua, Globals::kAll);
  PushText(lua, name);
  lua_pushvalue(lua, -3);
  lua_rawset(lua, -3);
  lua_pop(lua, 2);
}

int LoadSource(lua_State* lua, std::string_view source, const char* name) {
  // Lua knows bytecode by its first byte, so a space goes in front.
  std::array<std::string_view, 2> pieces = {" ", source};
  const auto read = [](lua_State* /*lua*/, void* data, size_t* size) {
    auto& [next, last] = *static_cast<std::array<std::string_view, 2>*>(data);
    const std::string_view piece = std::exchange(next, std::exchange(last, {}));
    *size = piece.size();
    return piece.data();
  };
  return lua_load(lua, read, &pieces, name);
}

}  // namespace scoria::script
