#pragma once

#include <list>

#include "absl/container/node_hash_map.h"
#include "script/interpreter.h"
#include "script/sha1.h"

namespace scoria::script {

// The compiled scripts, by digest. Like Redis's, they are gone after a restart.
class ScriptCache {
 public:
  // Of the scripts that only EVAL has added, this many stay: those used last.
  static constexpr size_t kMaxEvictable = 500;
  enum class Keep { kWhileUsed, kUntilFlushed };

  ScriptCache(ScriptControl& control, const std::filesystem::path* spool_directory);
  ~ScriptCache();

  Interpreter& interpreter() { return interpreter_; }
  // The results of these two are valid until the next Add().
  absl::StatusOr<const Callable*> Add(std::string_view source, Keep keep);
  // `digest` may be in any case. Null if there is no such script.
  const Callable* Find(std::string_view digest);

 private:
  struct Script {
    Callable callable;
    std::optional<std::list<Sha1>::iterator> place;
  };

  const Callable* Use(Script& script);

  ScriptControl::Statistics& statistics_;
  Interpreter interpreter_;
  absl::node_hash_map<Sha1, Script> scripts_;
  std::list<Sha1> evictable_;  // least recently used first
};

}  // namespace scoria::script
