#include <cmath>

#include "script/conversions.h"
#include "script/interpreter.h"
#include "script/modules.h"
#include "script/sha1.h"
#include "types/errors.h"
#include "types/function_store.h"
#include "util/numbers.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::script {
namespace {

constexpr int kMaxLogLevel = 3;
constexpr int kReplicateAll = 3;

void PushError(lua_State* lua, const char* text) {
  lua_pushfstring(lua, "ERR %s", text);
  WrapIn(lua, "err");
}

int RaiseError(lua_State* lua, const char* text) {
  PushError(lua, text);
  return lua_error(lua);
}

// Turns the arguments into the scratch words. Returns what is wrong with them, or null.
const char* CollectWords(lua_State* lua, std::vector<std::string_view>& words) {
  const int count = lua_gettop(lua);
  if (count == 0) return "Please specify at least one argument for this redis lib call";
  words.clear();
  for (int index = 1; index <= count; ++index) {
    const int type = lua_type(lua, index);
    if (type == LUA_TNUMBER) {
      // Lua's own conversion keeps only 14 digits.
      const double number = lua_tonumber(lua, index);
      const bool whole = std::abs(number) <= 0x1p62 && number == std::trunc(number);
      PushText(lua, (whole ? NumberText(ToInt64(number)) : NumberText(number)).view());
      lua_replace(lua, index);
    } else if (type != LUA_TSTRING) {
      return "Lua redis lib command arguments must be strings or integers";
    }
    words.push_back(ToText(lua, index));
  }
  return nullptr;
}

// Moves a reply that has gone to the spool into the scratch bytes.
absl::Status Unspool(Interpreter& interpreter) {
  Interpreter::Scratch& scratch = interpreter.scratch();
  if (scratch.reply.mark() > interpreter.memory_limit()) {
    return absl::ResourceExhaustedError("the reply exceeds the script's memory limit");
  }
  scratch.bytes.clear();
  while (true) {
    SCORIA_ASSIGN_OR_RETURN(const std::string_view piece, scratch.reply.NextPiece());
    if (piece.empty()) return absl::OkStatus();
    scratch.bytes += piece;
  }
}

// Runs the scratch words, and returns the reply.
std::string_view RunCommand(Interpreter& interpreter) {
  Interpreter::Activity& activity = interpreter.activity();
  Interpreter::Scratch& scratch = interpreter.scratch();
  resp::Reply& reply = scratch.reply;
  reply.Truncate(0);
  absl::Status status = activity.invocation->runner.Run(scratch.words, activity.read_only, reply);
  if (status.ok() && reply.mark() != reply.bytes().size()) {
    status = Unspool(interpreter);
    if (status.ok()) return scratch.bytes;
  }
  if (IsWouldBlock(status)) {
    activity.abandoned = std::move(status);
  } else if (!status.ok()) {
    reply.Truncate(0);
    reply.Error(status);
  }
  return reply.bytes();
}

// Pushes the command's reply. Returns false if that is an error.
bool PushCommandReply(lua_State* lua) {
  Interpreter& interpreter = Interpreter::Of(lua);
  // On an event loop the edit keeps count of the commands' work.
  interpreter.activity().may_wait ? interpreter.Poll(lua) : interpreter.RaiseIfAbandoned(lua);
  if (const char* const error = CollectWords(lua, interpreter.scratch().words)) {
    PushError(lua, error);
    return false;
  }
  std::string_view bytes = RunCommand(interpreter);
  interpreter.RaiseIfAbandoned(lua);
  const bool failed = bytes.starts_with('-');
  // The arguments may have filled the stack.
  lua_settop(lua, 0);
  PushReply(lua, bytes);
  if (failed) {
    lua_pushboolean(lua, 1);
    lua_setfield(lua, -2, "ignore_error_stats_update");
  }
  return !failed;
}

int Call(lua_State* lua) { return PushCommandReply(lua) ? 1 : lua_error(lua); }

int ProtectedCall(lua_State* lua) {
  PushCommandReply(lua);
  return 1;
}

// If the question is malformed, returns nullopt and leaves the reason in the scratch bytes.
std::optional<bool> MayRun(Interpreter& interpreter) {
  Interpreter::Scratch& scratch = interpreter.scratch();
  const absl::StatusOr<bool> may = interpreter.activity().invocation->runner.MayRun(scratch.words);
  if (may.ok()) return *may;
  scratch.bytes = MessageOf(may.status());
  return std::nullopt;
}

int CheckPermission(lua_State* lua) {
  Interpreter& interpreter = Interpreter::Of(lua);
  if (const char* const error = CollectWords(lua, interpreter.scratch().words)) {
    return RaiseError(lua, error);
  }
  const std::optional<bool> may = MayRun(interpreter);
  if (!may) return RaiseError(lua, interpreter.scratch().bytes.c_str());
  lua_pushboolean(lua, *may ? 1 : 0);
  return 1;
}

bool HasOneString(lua_State* lua) {
  if (lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TSTRING) return true;
  PushError(lua, "wrong number or type of arguments");
  return false;
}

int StatusReply(lua_State* lua) {
  if (HasOneString(lua)) WrapIn(lua, "ok");
  return 1;
}

int ErrorReply(lua_State* lua) {
  if (!HasOneString(lua)) return 1;
  std::string_view text = lua_tostring(lua, 1);
  if (text.starts_with('-')) text.remove_prefix(1);
  // A single word is a message, not a code.
  lua_pushstring(lua, text.find(' ') == std::string_view::npos ? "ERR " : "");
  PushText(lua, text.substr(0, text.find_last_not_of("\r\n") + 1));
  lua_concat(lua, 2);
  WrapIn(lua, "err");
  return 1;
}

int Sha1Hex(lua_State* lua) {
  if (lua_gettop(lua) != 1) return RaiseError(lua, "wrong number of arguments");
  PushText(lua, TextOf(Sha1Of(ToText(lua, 1))));
  return 1;
}

int SetProtocol(lua_State* lua) {
  if (lua_gettop(lua) != 1) return RaiseError(lua, "redis.setresp() requires one argument.");
  const int64_t protocol = ToInt64(lua_tonumber(lua, 1));
  if (protocol != 2 && protocol != 3) return RaiseError(lua, "RESP version must be 2 or 3.");
  Interpreter::Of(lua).scratch().reply.set_protocol(static_cast<int>(protocol));
  return 0;
}

int Log(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count < 2) return RaiseError(lua, "redis.log() requires two arguments or more.");
  if (!lua_isnumber(lua, 1)) return RaiseError(lua, "First argument must be a number (log level).");
  const int64_t level = ToInt64(lua_tonumber(lua, 1));
  if (level < 0 || level > kMaxLogLevel) return RaiseError(lua, "Invalid log level.");
  luaL_Buffer text;
  luaL_buffinit(lua, &text);
  for (int index = 2; index <= count; ++index) {
    if (!lua_isstring(lua, index)) continue;
    if (index > 2) luaL_addchar(&text, ' ');
    lua_pushvalue(lua, index);
    luaL_addvalue(&text);
  }
  luaL_pushresult(&text);
  Interpreter::Of(lua).Log(static_cast<int>(level), ToText(lua, -1));
  return 0;
}

// Every write is logged, whatever the script asks.
int SetReplication(lua_State* lua) {
  if (lua_gettop(lua) != 1) return RaiseError(lua, "redis.set_repl() requires one argument.");
  if ((ToInt64(lua_tonumber(lua, 1)) & ~kReplicateAll) == 0) return 0;
  return RaiseError(
      lua, "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
}

template <bool kValue>
int Return(lua_State* lua) {
  lua_pushboolean(lua, kValue ? 1 : 0);
  return 1;
}

// redis.register_function() gathers its arguments at these places on the stack.
enum Place { kName = 1, kCallback, kDescription, kFlags, kNamedArguments };

void SpreadNamedArguments(lua_State* lua) {
  if (!lua_istable(lua, 1)) {
    RaiseError(lua,
               "calling redis.register_function with a single argument is only applicable to Lua "
               "table (representing named arguments).");
  }
  lua_settop(lua, kFlags);
  lua_pushnil(lua);
  lua_insert(lua, 1);
  lua_pushvalue(lua, 2);
  lua_remove(lua, 2);
  for (lua_pushnil(lua); lua_next(lua, kNamedArguments) != 0;) {
    const std::string_view key = lua_type(lua, -2) == LUA_TSTRING ? ToText(lua, -2) : "";
    const auto take = [&](std::string_view name, Place place, bool fits, const char* error) {
      if (!EqualsIgnoreCase(key, name)) return false;
      if (!fits) RaiseError(lua, error);
      lua_replace(lua, place);
      return true;
    };
    if (!take("function_name", kName, lua_isstring(lua, -1),
              "function_name argument given to redis.register_function must be a string") &&
        !take("callback", kCallback, lua_isfunction(lua, -1),
              "callback argument given to redis.register_function must be a function") &&
        !take("description", kDescription, lua_isstring(lua, -1),
              "description argument given to redis.register_function must be a string") &&
        !take("flags", kFlags, lua_istable(lua, -1),
              "flags argument to redis.register_function must be a table representing function "
              "flags")) {
      RaiseError(lua, "unknown argument given to redis.register_function");
    }
  }
}

Flags TakeFlags(lua_State* lua) {
  Flags flags;
  for (int index = 1; lua_istable(lua, kFlags); ++index) {
    lua_rawgeti(lua, kFlags, index);
    if (lua_isnil(lua, -1)) break;
    const std::string_view name = ToText(lua, -1);
    if (!flags.Add(Lowercase(name))) RaiseError(lua, "unknown flag given");
    lua_pop(lua, 1);
  }
  return flags;
}

void GatherRegistration(lua_State* lua) {
  if (lua_gettop(lua) == 1) {
    SpreadNamedArguments(lua);
  } else if (lua_gettop(lua) != 2) {
    RaiseError(lua, "wrong number of arguments to redis.register_function");
  } else if (!lua_isstring(lua, kName)) {
    RaiseError(lua, "first argument to redis.register_function must be a string");
  } else if (!lua_isfunction(lua, kCallback)) {
    RaiseError(lua, "second argument to redis.register_function must be a function");
  }
  lua_settop(lua, kFlags);
}

int RegisterFunction(lua_State* lua) {
  std::vector<Callable>* const functions = Interpreter::Of(lua).activity().registered;
  if (functions == nullptr) {
    return RaiseError(lua, "redis.register_function can only be called on FUNCTION LOAD command");
  }
  GatherRegistration(lua);
  const Flags flags = TakeFlags(lua);
  if (lua_isnil(lua, kName)) {
    return RaiseError(lua, "redis.register_function must get a function name argument");
  }
  if (lua_isnil(lua, kCallback)) {
    return RaiseError(lua, "redis.register_function must get a callback argument");
  }
  const std::string_view name = ToText(lua, kName);
  if (!IsFunctionName(name)) return RaiseError(lua, kBadFunctionName);
  if (std::ranges::count(*functions, name, &Callable::name) != 0) {
    return RaiseError(lua, "Function already exists in the library");
  }
  const std::string_view description = ToText(lua, kDescription);
  Callable& function = functions->emplace_back();
  function.name = name;
  function.flags = flags;
  if (!lua_isnil(lua, kDescription)) function.description = description;
  lua_pushvalue(lua, kCallback);
  function.code = Reference(lua);
  return 0;
}

void SetNumbers(lua_State* lua, std::initializer_list<std::pair<const char*, int>> numbers) {
  for (const auto& [name, number] : numbers) {
    lua_pushinteger(lua, number);
    lua_setfield(lua, -2, name);
  }
}

void PushCommonPart(lua_State* lua) {
  lua_pushcfunction(lua, NoThrow<Log>);
  WrapIn(lua, "log");
  lua_pushliteral(lua, "8.8.0");
  lua_setfield(lua, -2, "REDIS_VERSION");
  SetNumbers(lua, {{"REDIS_VERSION_NUM", 0x080800},
                   {"LOG_DEBUG", 0},
                   {"LOG_VERBOSE", 1},
                   {"LOG_NOTICE", 2},
                   {"LOG_WARNING", kMaxLogLevel}});
}

}  // namespace

int OpenRedis(lua_State* lua) {
  static constexpr luaL_Reg kFunctions[] = {{"call", NoThrow<Call>},
                                            {"pcall", NoThrow<ProtectedCall>},
                                            {"acl_check_cmd", NoThrow<CheckPermission>},
                                            {"status_reply", StatusReply},
                                            {"error_reply", ErrorReply},
                                            {"sha1hex", NoThrow<Sha1Hex>},
                                            {"setresp", SetProtocol},
                                            {"set_repl", SetReplication},
                                            {"replicate_commands", Return<true>},
                                            // As in Redis when no debugger is attached.
                                            {"breakpoint", Return<false>},
                                            {"debug", [](lua_State* /*lua*/) { return 0; }},
                                            {nullptr, nullptr}};
  PushCommonPart(lua);
  luaL_register(lua, nullptr, kFunctions);
  SetNumbers(lua, {{"REPL_NONE", 0},
                   {"REPL_AOF", 1},
                   {"REPL_SLAVE", 2},
                   {"REPL_REPLICA", 2},
                   {"REPL_ALL", kReplicateAll}});
  return 1;
}

int OpenRedisForLoading(lua_State* lua) {
  PushCommonPart(lua);
  lua_pushcfunction(lua, NoThrow<RegisterFunction>);
  lua_setfield(lua, -2, "register_function");
  return 1;
}

}  // namespace scoria::script
