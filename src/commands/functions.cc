#include "commands/help.h"
#include "commands/script_call.h"
#include "dump/library_payload.h"
#include "util/glob.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

using events::ScriptControl;
using script::Callable;
using script::Engine;
using script::LibraryCache;
using store::Edit;

absl::Status TooManyArguments(const Call& call) {
  return errors::Invalid(Cat("unknown subcommand or wrong number of arguments for '", call.words[1],
                             "'. Try FUNCTION HELP."));
}

template <Access kAccess>
absl::Status FCall(Call& call) {
  return WithEngine(call, kAccess, [&](Engine& engine, Edit& edit) {
    SCORIA_ASSIGN_OR_RETURN(LibraryCache* const libraries, engine.Libraries(edit));
    const Callable* const function = libraries->Find(call.args.Bytes());
    if (function == nullptr) return absl::NotFoundError("Function not found");
    SCORIA_ASSIGN_OR_RETURN(const size_t keys,
                            TakeKeyCount(call.args, "Bad number of keys provided"));
    return Invoke(call, edit, libraries->interpreter(), *function, keys, kAccess);
  });
}

// Commits `change` only if every library then loads.
absl::Status ChangeLibraries(const Call& call,
                             absl::FunctionRef<absl::Status(FunctionStore&)> change) {
  return WithEngine(call, Access::kReadWrite, [&](Engine& engine, Edit& edit) {
    FunctionStore store(edit);
    SCORIA_RETURN_IF_ERROR(change(store));
    return engine.Libraries(edit).status();
  });
}

absl::Status AlreadyExists(std::string_view library) {
  return absl::AlreadyExistsError(Cat("Library ", library, " already exists"));
}

absl::Status Load(Call& call) {
  bool replace = false;
  while (call.args.left() > 1) {
    replace = call.args.Flag("replace");
    if (!replace) return errors::Invalid(Cat("Unknown option given: ", call.args.Peek()));
  }
  const std::string_view source = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const std::string name, LibraryNameOf(source));
  return ChangeLibraries(call, [&](FunctionStore& store) {
    if (!replace && store.Find(name)) return AlreadyExists(Cat("'", name, "'"));
    store.Put(name, source);
    call.reply.Bulk(name);
    return absl::OkStatus();
  });
}

// This loads nothing, so it can remove an imported library that does not compile.
absl::Status Delete(Call& call) {
  return WithEngine(call, Access::kReadWrite, [&](Engine& /*engine*/, Edit& edit) {
    return FunctionStore(edit).Erase(call.args.Bytes()) ? call.Ok()
                                                        : absl::NotFoundError("Library not found");
  });
}

absl::Status Flush(Call& call) {
  if (call.args.left() > 1) return TooManyArguments(call);
  if (!call.args.done() && !call.args.Flag("sync") && !call.args.Flag("async")) {
    return errors::Invalid("FUNCTION FLUSH only supports SYNC|ASYNC option");
  }
  return ChangeLibraries(call, [&](FunctionStore& store) {
    store.Clear();
    return call.Ok();
  });
}

absl::Status Dump(Call& call) {
  return WithEngine(call, Access::kReadOnly, [&](Engine& /*engine*/, Edit& edit) {
    std::vector<std::string> sources;
    for (auto& [name, source] : FunctionStore(edit).List()) sources.push_back(std::move(source));
    call.reply.Bulk(dump::EncodeLibraries(sources));
    return absl::OkStatus();
  });
}

absl::Status Restore(Call& call) {
  if (call.args.left() > 2) return TooManyArguments(call);
  const std::string_view payload = call.args.Bytes();
  const bool flush = call.args.Flag("flush");
  const bool replace = call.args.Flag("replace");
  if (!call.args.done() && !call.args.Flag("append")) {
    return errors::Invalid(
        "Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
  }
  SCORIA_ASSIGN_OR_RETURN(const std::vector<std::string> sources, dump::DecodeLibraries(payload));
  return ChangeLibraries(call, [&](FunctionStore& store) {
    if (flush) store.Clear();
    for (const std::string& source : sources) {
      SCORIA_ASSIGN_OR_RETURN(const std::string name, LibraryNameOf(source));
      if (!replace && store.Find(name)) return AlreadyExists(name);
      store.Put(name, source);
    }
    return call.Ok();
  });
}

void Describe(const Callable& function, Reply& reply) {
  reply.Map(3);
  reply.Bulk("name");
  reply.Bulk(function.name);
  reply.Bulk("description");
  reply.BulkOrNull(function.description);
  reply.Bulk("flags");
  const auto& bits = function.flags->bits();
  reply.Set(bits.count());
  for (size_t index = 0; index < bits.size(); ++index) {
    if (bits[index]) reply.Status(script::Flags::kNames[index]);
  }
}

void Describe(std::string_view name, const LibraryCache::Library& library, bool with_code,
              Reply& reply) {
  reply.Map(with_code ? 4 : 3);
  reply.Bulk("library_name");
  reply.Bulk(name);
  reply.Bulk("engine");
  reply.Bulk("LUA");
  reply.Bulk("functions");
  reply.Array(library.functions.size());
  for (const Callable& function : library.functions) Describe(function, reply);
  if (with_code) {
    reply.Bulk("library_code");
    reply.Bulk(library.source);
  }
}

absl::Status List(Call& call) {
  bool with_code = false;
  std::optional<std::string> pattern;
  while (!call.args.done()) {
    if (!with_code && call.args.Flag("withcode")) {
      with_code = true;
    } else if (!pattern && call.args.Flag("libraryname")) {
      if (call.args.done()) return errors::Invalid("library name argument was not given");
      pattern = Lowercase(call.args.Bytes());
    } else {
      return errors::Invalid(Cat("Unknown argument ", call.args.Peek()));
    }
  }
  return WithEngine(call, Access::kReadOnly, [&](Engine& engine, Edit& edit) {
    SCORIA_ASSIGN_OR_RETURN(const LibraryCache* const cache, engine.Libraries(edit));
    const Reply::Mark start = call.reply.mark();
    uint64_t count = 0;
    for (const auto& [name, library] : cache->libraries()) {
      if (pattern && !GlobMatch(*pattern, Lowercase(name))) continue;
      Describe(name, *library, with_code, call.reply);
      ++count;
    }
    call.reply.CloseArray(start, count);
    return absl::OkStatus();
  });
}

void Describe(const ScriptControl::Running& running, Reply& reply) {
  const auto elapsed = std::chrono::steady_clock::now() - running.since;
  reply.Map(3);
  reply.Bulk("name");
  reply.Bulk(running.name);
  reply.Bulk("command");
  reply.BulkArray(running.command);
  reply.Bulk("duration_ms");
  reply.Integer(std::chrono::floor<std::chrono::milliseconds>(elapsed).count());
}

absl::Status Stats(Call& call) {
  const ScriptControl& control = call.context.instance->script_control();
  const std::optional<ScriptControl::Running> running = control.running();
  if (!running) {
    SCORIA_RETURN_IF_ERROR(WithEngine(call, Access::kReadOnly, [](Engine& engine, Edit& edit) {
      return engine.Libraries(edit).status();
    }));
  } else if (running->kind == ScriptControl::Kind::kScript) {
    SCORIA_RETURN_IF_ERROR(control.Admit(call.words[0]));
  }
  Reply& reply = call.reply;
  reply.Map(2);
  reply.Bulk("running_script");
  running && running->kind == ScriptControl::Kind::kFunction ? Describe(*running, reply)
                                                             : reply.Null();
  reply.Bulk("engines");
  reply.Map(1);
  reply.Bulk("LUA");
  reply.Map(2);
  reply.Bulk("libraries_count");
  reply.Count(control.statistics.libraries);
  reply.Bulk("functions_count");
  reply.Count(control.statistics.functions);
  return absl::OkStatus();
}

absl::Status Kill(Call& call) {
  return call.Ok(call.context.instance->script_control().Kill(ScriptControl::Kind::kFunction));
}

constexpr uint32_t kChanges = kScripting | kWrite;
constexpr std::string_view kFunctionCost = "That of the function, with every key locked";
constexpr std::string_view kLibrariesCost = "O(size of all libraries)";

// clang-format off
constexpr CommandSpec kCommands[] = {
    // A call that left the event loop would be run again, and change its library's variables twice.
    {"fcall", -3, kScripting | kWaits | kRunsScript | kLikeWrite, kScriptKeys, FCall<Access::kReadWrite>,
     "function numkeys [key ...] [arg ...]", "Runs a library's function as one atomic write.",
     kFunctionCost},
    {"fcall_ro", -3, kScripting | kWaits | kRunsScript, kScriptKeys, FCall<Access::kReadOnly>,
     "function numkeys [key ...] [arg ...]", "Runs a function that has the flag no-writes.",
     kFunctionCost},
    {"function", -2, 0, {}, nullptr, "", "Manages the libraries of functions."},
    HelpRow("function|help"),
    {"function|load", -3, kChanges, {}, Load, "[REPLACE] code",
     "Stores a library, and returns its name.", kLibrariesCost},
    {"function|delete", 3, kChanges, {}, Delete, "library", "Removes a library."},
    {"function|flush", -2, kChanges, {}, Flush, "[ASYNC | SYNC]", "Removes every library.",
     kLibrariesCost},
    {"function|dump", 2, kScripting, {}, Dump, "", "Returns every library, for FUNCTION RESTORE.",
     kLibrariesCost},
    {"function|restore", -3, kChanges, {}, Restore, "payload [FLUSH | APPEND | REPLACE]",
     "Loads the libraries of a FUNCTION DUMP, all or none.", kLibrariesCost},
    {"function|list", -2, kScripting, {}, List, "[LIBRARYNAME pattern] [WITHCODE]",
     "Describes the libraries and their functions.", "O(functions)"},
    {"function|stats", 2, kScripting, {}, Stats, "",
     "Describes the running function, and counts the libraries."},
    {"function|kill", 2, kNoScript, {}, Kill, "", "Stops the running function.", "O(1)",
     "A function that has written can be killed too, and its writes are undone."},
};
// clang-format on

}  // namespace

CommandGroup FunctionCommands() { return {"scripting", kCommands}; }

}  // namespace scoria::commands
