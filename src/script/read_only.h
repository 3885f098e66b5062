#pragma once

#include "script/lua.h"

// Read-only tables. Each is an empty stand-in, whose metatable leads to the real table.
namespace scoria::script {

// Makes the raw functions among the globals, which are on top, respect stand-ins.
void SupportReadOnlyTables(lua_State* lua);
// Replaces the top table with a stand-in for it.
void MakeReadOnly(lua_State* lua);
// Pops a table, for which the stand-in at `index` stands from now on. Raises no error.
void Redirect(lua_State* lua, int index);

}  // namespace scoria::script
