#pragma once

#include "resp/reply.h"
#include "script/lua.h"

// Replies as Lua values and back, by Redis's rules. Both may raise Lua errors.
namespace scoria::script {

// Pushes the first reply of `bytes`, which a Reply wrote, and removes it from them.
void PushReply(lua_State* lua, std::string_view& bytes);

// Pops a value and writes it. `booleans` is whether the script has asked for RESP3; if not, true is
// 1 and false is null.
void WriteValue(lua_State* lua, bool booleans, resp::Reply& reply);

}  // namespace scoria::script
