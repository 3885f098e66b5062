#pragma once

#include <array>
#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "events/script_control.h"
#include "script/flags.h"
#include "script/invocation.h"

struct lua_State;
struct lua_Debug;

namespace scoria::script {

using events::ScriptControl;
class Interpreter;

// Keeps a Lua value alive. It must not outlive its interpreter.
class Reference {
 public:
  Reference() = default;
  // Pops the value.
  explicit Reference(lua_State* lua);
  Reference(Reference&& other) noexcept { *this = std::move(other); }
  Reference& operator=(Reference&& other) noexcept;
  ~Reference();

  void Push(lua_State* lua) const;

 private:
  lua_State* main_ = nullptr;
  int slot_ = 0;
};

// A compiled script, or a function that a library has registered.
struct Callable {
  std::string name;
  Reference code;
  // A script without a "#!" line has none, and is held to read-only only as it runs.
  std::optional<Flags> flags;
  std::optional<std::string> description;
};

// One sandboxed Lua state, within its limits of time and memory. For one thread at a time. Its
// methods may raise a Fault.
class Interpreter {
 public:
  // What lasts for one entry into Lua.
  struct Activity {
    bool may_wait = true;
    // One of these is set while code runs: the call in hand, or what the loading library registers.
    const Invocation* invocation = nullptr;
    std::vector<Callable>* registered = nullptr;
    bool read_only = false;
    // Once this fails, nothing that the script does can catch the error or reach the database.
    absl::Status abandoned;
    // Set at the first poll, which spares short scripts the clock.
    std::optional<std::chrono::steady_clock::time_point> started;
    // Where the error was raised, such as "@user_script:1".
    std::string position;
    std::vector<std::pair<int, std::string>> log;
  };
  // Buffers for the functions that Lua calls, which can own nothing themselves.
  struct Scratch {
    std::vector<std::string_view> words;
    std::string bytes;
    // Its protocol is the one that redis.setresp() chooses.
    resp::Reply reply;
  };
  using RandomState = std::array<unsigned short, 3>;

  Interpreter(ScriptControl& control, ScriptControl::Kind kind,
              const std::filesystem::path* spool_directory);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  // A syntax error is reported after `error_prefix`.
  absl::StatusOr<Reference> Compile(std::string_view source, std::string_view error_prefix);
  // Runs a library's code, and returns the functions that it registers.
  absl::StatusOr<std::vector<Callable>> Register(const Reference& library, bool may_wait);
  // Writes the result, or the script's error, to the reply. Fails only if the script was refused,
  // killed or abandoned; the caller then takes back its writes and the reply.
  absl::Status Call(const Callable& callable, const Invocation& invocation);

  // The rest is for the functions that Lua calls.
  static Interpreter& Of(lua_State* lua);
  lua_State* main_thread() const { return lua_.get(); }
  Activity& activity() { return activity_; }
  Scratch& scratch() { return scratch_; }
  RandomState& random_state() { return random_state_; }
  uint64_t memory_limit() const { return control_.memory_limit.load(std::memory_order_relaxed); }
  void Log(int level, std::string_view text);
  // Raises an error if the script has been abandoned, or is now for its time or by a kill.
  void Poll(lua_State* lua);
  void RaiseIfAbandoned(lua_State* lua);

 private:
  static void* Allocate(void* self, void* block, size_t old_size, size_t size);
  static void Hook(lua_State* lua, lua_Debug* where);
  static int OnError(lua_State* lua);

  // Runs `body`, which may raise Lua errors, and returns the text of one, starting with its code.
  std::optional<std::string> Protect(Activity activity, absl::FunctionRef<void(lua_State*)> body);
  void CheckClock();
  void NotePosition(lua_State* lua, int level);
  void PushAndCall(lua_State* lua, const Callable& callable, const Invocation& invocation);
  void FlushLog();
  void Tidy();

  ScriptControl& control_;
  const ScriptControl::Kind kind_;
  Activity activity_;
  Scratch scratch_;
  RandomState random_state_ = {0x330E, 0xABCD, 0x1234};
  bool limited_ = false;
  size_t memory_ = 0;
  size_t memory_after_collection_ = 0;
  std::unique_ptr<lua_State, void (*)(lua_State*)> lua_;
  Reference on_error_;
};

}  // namespace scoria::script
