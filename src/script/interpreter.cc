#include "script/interpreter.h"

#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "script/conversions.h"
#include "script/sandbox.h"
#include "types/errors.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::script {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = ScriptControl::Kind;

constexpr int kInstructionsPerPoll = 1000;
// An instruction that allocates this much may be a slow one, so it polls too.
constexpr size_t kBytesPerPoll = size_t{64} << 10;
constexpr std::chrono::milliseconds kMaxTimeOnEventLoop{1};
constexpr std::chrono::milliseconds kMaxLoadTime{500};
// Lua collects garbage only while it runs, so this much is not left lying between scripts.
constexpr size_t kMaxIdleGarbage = size_t{16} << 20;
constexpr size_t kMaxKeptScratch = size_t{64} << 10;

// Replaces the top value, which was raised, with the text of an error reply.
void ReplaceWithErrorText(lua_State* lua) {
  const int error = lua_gettop(lua);
  if (lua_istable(lua, error)) {
    PushField(lua, error, "err");
    if (!lua_isstring(lua, -1)) lua_pushliteral(lua, "ERR unknown error");
  } else if (lua_isboolean(lua, error)) {
    lua_pushstring(lua, lua_toboolean(lua, error) ? "ERR true" : "ERR false");
  } else {
    lua_pushfstring(
        lua, "ERR %s",
        lua_isstring(lua, error) ? lua_tostring(lua, error) : luaL_typename(lua, error));
  }
  lua_tostring(lua, -1);
}

void PushList(lua_State* lua, Names items) {
  lua_createtable(lua, static_cast<int>(items.size()), 0);
  int index = 0;
  for (const std::string_view item : items) {
    PushText(lua, item);
    lua_rawseti(lua, -2, ++index);
  }
}

int PollThread(lua_State* lua) {
  Interpreter::Of(lua).Poll(lua);
  return 0;
}

}  // namespace

Reference::Reference(lua_State* lua)
    : main_(Interpreter::Of(lua).main_thread()), slot_(luaL_ref(lua, LUA_REGISTRYINDEX)) {}

Reference& Reference::operator=(Reference&& other) noexcept {
  std::swap(main_, other.main_);
  std::swap(slot_, other.slot_);
  return *this;
}

Reference::~Reference() {
  if (main_ == nullptr) return;
  const auto release = [](lua_State* lua) {
    luaL_unref(lua, LUA_REGISTRYINDEX, *static_cast<int*>(lua_touserdata(lua, 1)));
    return 0;
  };
  if (lua_cpcall(main_, release, &slot_) != 0) lua_pop(main_, 1);
}

void Reference::Push(lua_State* lua) const { lua_rawgeti(lua, LUA_REGISTRYINDEX, slot_); }

Interpreter::Interpreter(ScriptControl& control, Kind kind,
                         const std::filesystem::path* spool_directory)
    : control_(control),
      kind_(kind),
      scratch_{.reply = resp::Reply(spool_directory)},
      lua_(lua_newstate(Allocate, this), lua_close) {
  const auto open = [&](lua_State* lua) {
    OpenSandbox(lua);
    lua_pushcfunction(lua, NoThrow<OnError>);
    on_error_ = Reference(lua);
  };
  if (lua_ == nullptr || Protect({}, open)) {
    Raise(absl::ResourceExhaustedError("not enough memory to start Lua"));
  }
}

Interpreter::~Interpreter() = default;

Interpreter& Interpreter::Of(lua_State* lua) {
  void* self = nullptr;
  lua_getallocf(lua, &self);
  return *static_cast<Interpreter*>(self);
}

void* Interpreter::Allocate(void* self, void* block, size_t old_size, size_t size) {
  Interpreter& interpreter = *static_cast<Interpreter*>(self);
  if (size == 0) {
    std::free(block);
    interpreter.memory_ -= old_size;
    return nullptr;
  }
  if (size > old_size && interpreter.limited_) {
    if (interpreter.memory_ + (size - old_size) > interpreter.memory_limit()) return nullptr;
    if (size >= kBytesPerPoll) {
      interpreter.CheckClock();
      if (!interpreter.activity_.abandoned.ok()) return nullptr;
    }
  }
  void* const moved = std::realloc(block, size);
  if (moved != nullptr) interpreter.memory_ += size - old_size;
  return moved;
}

void Interpreter::CheckClock() {
  const bool runs_code = activity_.invocation != nullptr || activity_.registered != nullptr;
  if (!runs_code || !activity_.abandoned.ok()) return;
  const Clock::time_point now = Clock::now();
  if (!activity_.started) activity_.started = now;
  const auto elapsed = std::chrono::floor<std::chrono::milliseconds>(now - *activity_.started);
  // An empty message costs no allocation, which could throw; the callers of Protect() add the text.
  if (!activity_.may_wait) {
    if (elapsed >= kMaxTimeOnEventLoop) activity_.abandoned = WouldBlock();
  } else if (activity_.registered != nullptr) {
    if (elapsed >= kMaxLoadTime) activity_.abandoned = absl::DeadlineExceededError("");
  } else if (control_.killed()) {
    activity_.abandoned = absl::CancelledError();
  } else if (const int64_t limit = control_.busy_after_ms; limit > 0 && elapsed.count() >= limit) {
    control_.TurnBusy();
  }
}

void Interpreter::Poll(lua_State* lua) {
  CheckClock();
  RaiseIfAbandoned(lua);
}

void Interpreter::RaiseIfAbandoned(lua_State* lua) {
  if (activity_.abandoned.ok()) return;
  NotePosition(lua, 0);
  // Whatever catches the error meets it again at its next instruction.
  lua_sethook(lua, Hook, LUA_MASKCOUNT, 1);
  // This fails. A memory error is the only kind that runs no xpcall() handler, and a handler that
  // runs inside a hook could not be stopped.
  lua_newuserdata(lua, kBytesPerPoll);
}

void Interpreter::Hook(lua_State* lua, lua_Debug* /*where*/) { NoThrow<PollThread>(lua); }

void Interpreter::NotePosition(lua_State* lua, int level) {
  lua_Debug frame;
  for (; activity_.position.empty() && lua_getstack(lua, level, &frame) != 0; ++level) {
    lua_getinfo(lua, "Sl", &frame);
    if (frame.currentline > 0) activity_.position = Cat(frame.source, ":", frame.currentline);
  }
}

int Interpreter::OnError(lua_State* lua) {
  Of(lua).NotePosition(lua, 1);
  ReplaceWithErrorText(lua);
  return 1;
}

std::optional<std::string> Interpreter::Protect(Activity activity,
                                                absl::FunctionRef<void(lua_State*)> body) {
  struct Entry {
    absl::FunctionRef<void(lua_State*)> body;
    std::exception_ptr thrown;
  } entry{body, nullptr};
  const auto enter = [](lua_State* lua) {
    Entry& entered = *static_cast<Entry*>(lua_touserdata(lua, 1));
    try {
      entered.body(lua);
    } catch (const std::exception&) {
      entered.thrown = std::current_exception();
    }
    return 0;
  };

  lua_State* const lua = lua_.get();
  activity_ = std::move(activity);
  lua_sethook(lua, Hook, LUA_MASKCOUNT, kInstructionsPerPoll);
  limited_ = true;
  const int outcome = lua_cpcall(lua, enter, &entry);
  limited_ = false;
  const absl::Cleanup tidy = [this] { Tidy(); };
  if (entry.thrown) std::rethrow_exception(entry.thrown);
  if (outcome == 0) return std::nullopt;
  const std::string_view text = ToText(lua, -1);
  // Lua's own errors about memory and the stack pass no handler, so they have no code yet.
  const bool bare = activity_.position.empty() && !text.starts_with("ERR ");
  if (text == "not enough memory") memory_after_collection_ = 0;
  return Cat(bare ? "ERR " : "", text);
}

void Interpreter::Tidy() {
  lua_State* const lua = lua_.get();
  lua_settop(lua, 0);
  if (memory_after_collection_ == 0 || memory_ > 2 * memory_after_collection_ + kMaxIdleGarbage) {
    const auto collect = [](lua_State* thread) { return lua_gc(thread, LUA_GCCOLLECT, 0); };
    if (lua_cpcall(lua, collect, nullptr) != 0) lua_pop(lua, 1);
    memory_after_collection_ = memory_;
  }
  if (scratch_.bytes.capacity() > kMaxKeptScratch) std::string().swap(scratch_.bytes);
  if (scratch_.reply.mark() > kMaxKeptScratch) resp::Reply().SwapContents(scratch_.reply);
  ScriptControl::Statistics& statistics = control_.statistics;
  (kind_ == Kind::kScript ? statistics.script_memory : statistics.function_memory)
      .store(memory_, std::memory_order_relaxed);
}

absl::StatusOr<Reference> Interpreter::Compile(std::string_view source,
                                               std::string_view error_prefix) {
  // The line break stays, so that lines keep their numbers.
  if (source.starts_with("#!")) source.remove_prefix(std::min(source.find('\n'), source.size()));
  const char* const name = kind_ == Kind::kScript ? "@user_script" : "@user_function";
  Reference code;
  const std::optional<std::string> error = Protect({}, [&](lua_State* lua) {
    if (LoadSource(lua, source, name) != 0) lua_error(lua);
    code = Reference(lua);
  });
  if (error) return errors::Invalid(Cat(error_prefix, error->substr(error->find(' ') + 1)));
  return code;
}

absl::StatusOr<std::vector<Callable>> Interpreter::Register(const Reference& library,
                                                            bool may_wait) {
  std::vector<Callable> functions;
  std::optional<std::string> error =
      Protect({.may_wait = may_wait, .registered = &functions}, [&](lua_State* lua) {
        on_error_.Push(lua);
        library.Push(lua);
        ShowGlobals(lua, Globals::kForLoading);
        const int outcome = lua_pcall(lua, 0, 0, -2);
        ShowGlobals(lua, Globals::kAll);
        if (outcome != 0) lua_error(lua);
      });
  if (IsWouldBlock(activity_.abandoned)) return WouldBlock();
  FlushLog();
  if (!activity_.abandoned.ok()) error = "ERR FUNCTION LOAD timeout";
  if (error) return errors::Invalid(Cat("Error registering functions: ", *error));
  return functions;
}

void Interpreter::PushAndCall(lua_State* lua, const Callable& callable,
                              const Invocation& invocation) {
  on_error_.Push(lua);
  const int handler = lua_gettop(lua);
  callable.code.Push(lua);
  PushList(lua, invocation.keys);
  PushList(lua, invocation.arguments);
  if (kind_ == Kind::kScript) {
    SetGlobal(lua, "ARGV");
    SetGlobal(lua, "KEYS");
  }
  if (lua_pcall(lua, lua_gettop(lua) - handler - 1, 1, handler) != 0) lua_error(lua);
}

absl::Status Interpreter::Call(const Callable& callable, const Invocation& invocation) {
  const bool no_writes = callable.flags && callable.flags->no_writes();
  if (invocation.read_only && callable.flags && !no_writes) {
    return errors::Invalid("Can not execute a script with write flag using *_ro command.");
  }
  Activity activity{.may_wait = invocation.may_wait,
                    .invocation = &invocation,
                    .read_only = invocation.read_only || no_writes};
  if (invocation.may_wait) {
    activity.started = Clock::now();
    control_.Begin({kind_,
                    callable.name,
                    {invocation.command.begin(), invocation.command.end()},
                    *activity.started});
  }
  const absl::Cleanup end = [&] {
    if (invocation.may_wait) control_.End();
  };

  const RandomState random_before = random_state_;
  const resp::Reply::Mark start = invocation.reply.mark();
  scratch_.reply.set_protocol(2);
  const std::optional<std::string> error = Protect(std::move(activity), [&](lua_State* lua) {
    PushAndCall(lua, callable, invocation);
    WriteValue(lua, scratch_.reply.resp3(), invocation.reply);
  });
  if (IsWouldBlock(activity_.abandoned)) {
    random_state_ = random_before;
    return WouldBlock();
  }
  FlushLog();
  if (!error && activity_.abandoned.ok()) return absl::OkStatus();

  const std::string where = activity_.position.empty()
                                ? ""
                                : Cat(" script: ", callable.name, ", on ", activity_.position, ".");
  if (!activity_.abandoned.ok()) {
    return absl::CancelledError(Cat("Script killed by user with SCRIPT KILL...", where));
  }
  invocation.reply.Truncate(start);
  invocation.reply.RawError(Cat(*error, where));
  invocation.runner.Failed(*error);
  return absl::OkStatus();
}

void Interpreter::Log(int level, std::string_view text) {
  if (!control_.log) return;
  activity_.log.emplace_back(level, text);
  // On an event loop the script may yet be abandoned, and say it all again.
  if (activity_.may_wait) FlushLog();
}

void Interpreter::FlushLog() {
  for (const auto& [level, text] : activity_.log) control_.log(level, text);
  activity_.log.clear();
}

}  // namespace scoria::script
