#pragma once

#include <map>

#include "absl/container/flat_hash_map.h"
#include "script/interpreter.h"
#include "types/function_store.h"

namespace scoria::script {

// The compiled form of the stored libraries. The store is the truth: to change a library, change it
// there and call Match(). A change that is rolled back is undone here by the next Match().
class LibraryCache {
 public:
  struct Library {
    std::string source;
    std::vector<Callable> functions;
  };
  using Libraries = std::map<std::string, std::shared_ptr<const Library>>;

  LibraryCache(ScriptControl& control, const std::filesystem::path* spool_directory);

  // Compiles what has changed in `store`. Fails, changing nothing, if a library does not load or if
  // two functions have one name.
  absl::Status Match(const FunctionStore& store, bool may_wait);

  Interpreter& interpreter() { return interpreter_; }
  const Libraries& libraries() const { return libraries_; }
  // `name` may be in any case. Null if there is no such function.
  const Callable* Find(std::string_view name) const;

 private:
  absl::StatusOr<std::shared_ptr<const Library>> Load(std::string source, bool may_wait);

  ScriptControl::Statistics& statistics_;
  Interpreter interpreter_;
  Blob version_;
  Libraries libraries_;
  absl::flat_hash_map<std::string, const Callable*> functions_;  // by lower-case name
};

}  // namespace scoria::script
