#pragma once

#include "script/lua.h"

// The tables that scripts get beside Lua's own. Each function pushes one, and returns 1.
namespace scoria::script {

int OpenRedis(lua_State* lua);
// The `redis` that a library sees while it loads.
int OpenRedisForLoading(lua_State* lua);
int OpenJson(lua_State* lua);
int OpenMessagePack(lua_State* lua);
int OpenStruct(lua_State* lua);

}  // namespace scoria::script
