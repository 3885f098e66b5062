#pragma once

#include <map>

#include "scoria/common.h"
#include "scoria/value.h"

namespace scoria {

// Lua scripts and functions; see docs/scripting.md. Each call locks every key, so in a transaction
// it needs Db::TransactAll().
//
// A result is what a RESP2 client would get. An error that the script raises or returns is a failed
// status, but as in Redis, and unlike any other call, the writes that it made until then are kept.
class Scripts {
 public:
  explicit Scripts(const Context& context) : context_(context) {}

  // EVAL. The script finds `keys` in KEYS and `arguments` in ARGV, and may use other keys too.
  absl::StatusOr<Value> Eval(std::string_view source, Names keys = {}, Names arguments = {});
  // EVAL_RO. The script fails if it tries to write.
  absl::StatusOr<Value> EvalRo(std::string_view source, Names keys = {}, Names arguments = {});
  // FUNCTION LOAD. Stores a library for good, and returns its name. AlreadyExists if the name is
  // taken, unless `existing` is kReplace.
  enum class ExistingLibrary { kRefuse, kReplace };
  absl::StatusOr<std::string> FunctionLoad(std::string_view source,
                                           ExistingLibrary existing = ExistingLibrary::kRefuse);
  // FUNCTION DELETE. NotFound if there is no such library.
  absl::Status FunctionDelete(std::string_view library);
  // FUNCTION FLUSH. Removes every library.
  absl::Status FunctionFlush();
  // FUNCTION LIST WITHCODE: the source of each library, by name. O(size of all libraries).
  absl::StatusOr<std::map<std::string, std::string>> FunctionList();
  // FCALL. NotFound if no library has the function.
  absl::StatusOr<Value> FCall(std::string_view function, Names keys = {}, Names arguments = {});
  // FCALL_RO. Fails unless the function has the flag no-writes.
  absl::StatusOr<Value> FCallRo(std::string_view function, Names keys = {}, Names arguments = {});

  // SCRIPT KILL or FUNCTION KILL, from another thread. The call that is running fails as Cancelled,
  // and its writes are undone. Returns false if none is running.
  bool KillScript();

 private:
  const Context& context_;
};

}  // namespace scoria
