#include "scoria/scripts.h"

#include "api/execute.h"
#include "events/script_control.h"
#include "types/context.h"
#include "types/function_store.h"
#include "types/instance.h"
#include "types/run.h"
#include "util/status.h"

namespace scoria {
namespace {

absl::StatusOr<Value> Invoke(const Context& context, std::string_view command,
                             std::string_view target, Names keys, Names arguments) {
  const std::string count = std::to_string(keys.size());
  std::vector<std::string_view> words = {command, target, count};
  words.insert(words.end(), keys.begin(), keys.end());
  words.insert(words.end(), arguments.begin(), arguments.end());
  return ExecuteIn(context, words);
}

}  // namespace

absl::StatusOr<Value> Scripts::Eval(std::string_view source, Names keys, Names arguments) {
  return Invoke(context_, "eval", source, keys, arguments);
}

absl::StatusOr<Value> Scripts::EvalRo(std::string_view source, Names keys, Names arguments) {
  return Invoke(context_, "eval_ro", source, keys, arguments);
}

absl::StatusOr<std::string> Scripts::FunctionLoad(std::string_view source,
                                                  ExistingLibrary existing) {
  SCORIA_ASSIGN_OR_RETURN(Value name,
                          existing == ExistingLibrary::kReplace
                              ? ExecuteIn(context_, {"function", "load", "replace", source})
                              : ExecuteIn(context_, {"function", "load", source}));
  return std::move(name.text);
}

absl::Status Scripts::FunctionDelete(std::string_view library) {
  return ExecuteIn(context_, {"function", "delete", library}).status();
}

absl::Status Scripts::FunctionFlush() {
  return ExecuteIn(context_, {"function", "flush"}).status();
}

absl::StatusOr<std::map<std::string, std::string>> Scripts::FunctionList() {
  return ReadEverything(context_,
                        [](Edit& edit) -> absl::StatusOr<std::map<std::string, std::string>> {
                          return FunctionStore(edit).List();
                        });
}

absl::StatusOr<Value> Scripts::FCall(std::string_view function, Names keys, Names arguments) {
  return Invoke(context_, "fcall", function, keys, arguments);
}

absl::StatusOr<Value> Scripts::FCallRo(std::string_view function, Names keys, Names arguments) {
  return Invoke(context_, "fcall_ro", function, keys, arguments);
}

bool Scripts::KillScript() {
  using Kind = events::ScriptControl::Kind;
  events::ScriptControl& control = context_.instance->script_control();
  return control.Kill(Kind::kScript).ok() || control.Kill(Kind::kFunction).ok();
}

}  // namespace scoria
