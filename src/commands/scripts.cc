#include "commands/help.h"
#include "commands/script_call.h"

namespace scoria::commands {
namespace {

using script::Callable;
using script::Engine;
using Keep = script::ScriptCache::Keep;
using store::Edit;

template <Access kAccess>
absl::Status Eval(Call& call) {
  const std::string_view source = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const size_t keys, TakeKeyCount(call.args));
  return WithEngine(call, kAccess, [&](Engine& engine, Edit& edit) {
    SCORIA_ASSIGN_OR_RETURN(const Callable* const script,
                            engine.scripts().Add(source, Keep::kWhileUsed));
    return Invoke(call, edit, engine.scripts().interpreter(), *script, keys, kAccess);
  });
}

absl::Status NoScript() {
  return absl::NotFoundError("NOSCRIPT No matching script. Please use EVAL.");
}

template <Access kAccess>
absl::Status EvalSha(Call& call) {
  const std::string_view digest = call.args.Bytes();
  if (digest.size() != sizeof(script::Sha1)) return NoScript();
  SCORIA_ASSIGN_OR_RETURN(const size_t keys, TakeKeyCount(call.args));
  return WithEngine(call, kAccess, [&](Engine& engine, Edit& edit) {
    const Callable* const script = engine.scripts().Find(digest);
    if (script == nullptr) return NoScript();
    return Invoke(call, edit, engine.scripts().interpreter(), *script, keys, kAccess);
  });
}

absl::Status Load(Call& call) {
  return WithEngine(call, Access::kReadOnly, [&](Engine& engine, Edit& /*edit*/) {
    SCORIA_ASSIGN_OR_RETURN(const Callable* const script,
                            engine.scripts().Add(call.args.Bytes(), Keep::kUntilFlushed));
    call.reply.Bulk(script->name);
    return absl::OkStatus();
  });
}

absl::Status Exists(Call& call) {
  return WithEngine(call, Access::kReadOnly, [&](Engine& engine, Edit& /*edit*/) {
    call.reply.Array(call.args.left());
    for (const std::string_view digest : call.args.Rest()) {
      call.reply.Integer(engine.scripts().Find(digest) != nullptr ? 1 : 0);
    }
    return absl::OkStatus();
  });
}

absl::Status Flush(Call& call) {
  if (!call.args.Flag("sync")) call.args.Flag("async");
  if (!call.args.done()) return errors::Invalid("SCRIPT FLUSH only support SYNC|ASYNC option");
  return WithEngine(call, Access::kReadOnly, [&](Engine& engine, Edit& /*edit*/) {
    engine.FlushScripts();
    return call.Ok();
  });
}

absl::Status Kill(Call& call) {
  return call.Ok(
      call.context.instance->script_control().Kill(events::ScriptControl::Kind::kScript));
}

absl::Status Debug(Call& call) {
  if (call.args.Flag("no")) return call.Ok();
  if (call.args.Flag("yes") || call.args.Flag("sync")) {
    return errors::Invalid("scoria has no Lua debugger");
  }
  return errors::Invalid("Use SCRIPT DEBUG YES/SYNC/NO");
}

constexpr std::string_view kScriptCost = "That of the script, with every key locked";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"eval", -3, kScripting | kRunsScript | kLikeWrite, kScriptKeys, Eval<Access::kReadWrite>,
     "script numkeys [key ...] [arg ...]", "Runs a Lua script as one atomic write.", kScriptCost},
    {"eval_ro", -3, kScripting | kRunsScript, kScriptKeys, Eval<Access::kReadOnly>,
     "script numkeys [key ...] [arg ...]", "Runs a Lua script that may not write.", kScriptCost},
    {"evalsha", -3, kScripting | kRunsScript | kLikeWrite, kScriptKeys, EvalSha<Access::kReadWrite>,
     "sha1 numkeys [key ...] [arg ...]", "Runs a cached script.", kScriptCost},
    {"evalsha_ro", -3, kScripting | kRunsScript, kScriptKeys, EvalSha<Access::kReadOnly>,
     "sha1 numkeys [key ...] [arg ...]", "Runs a cached script that may not write.", kScriptCost},
    {"script", -2, 0, {}, nullptr, "", "Manages the cache of scripts."},
    HelpRow("script|help"),
    {"script|load", 3, kScripting, {}, Load, "script",
     "Compiles and caches a script, and returns its SHA-1.", "O(size)"},
    {"script|exists", -3, kScripting, {}, Exists, "sha1 [sha1 ...]",
     "Tells which scripts are cached.", "O(digests)"},
    {"script|flush", -2, kScripting, {}, Flush, "[ASYNC | SYNC]", "Forgets every script.",
     "O(scripts)"},
    {"script|kill", 2, kNoScript, {}, Kill, "", "Stops the running script.", "O(1)",
     "A script that has written can be killed too, and its writes are undone."},
    {"script|debug", 3, kNoScript, {}, Debug, "NO", "Confirms that scripts are not being debugged.",
     "O(1)", "There is no debugger, so YES and SYNC are refused."},
};
// clang-format on

}  // namespace

CommandGroup ScriptCommands() { return {"scripting", kCommands}; }

}  // namespace scoria::commands
