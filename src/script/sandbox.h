#pragma once

#include "script/lua.h"

// What a script can see: no files, processes or bytecode, and nothing shared that it can change.
namespace scoria::script {

// Fills the globals of a new state.
void OpenSandbox(lua_State* lua);

enum class Globals { kAll, kForLoading };
// Chooses what global names mean from now on. Raises no error.
void ShowGlobals(lua_State* lua, Globals globals);
// Pops a value into a global, which scripts themselves cannot do.
void SetGlobal(lua_State* lua, std::string_view name);

// luaL_loadbuffer(), except that bytecode is a syntax error.
int LoadSource(lua_State* lua, std::string_view source, const char* name);

}  // namespace scoria::script
