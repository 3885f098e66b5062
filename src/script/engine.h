#pragma once

#include "script/library_cache.h"
#include "script/script_cache.h"
#include "types/instance.h"

namespace scoria::script {

// An instance's Lua. It is guarded by the lock on everything, and each half starts on first use.
class Engine {
 public:
  static Engine& Of(Instance& instance);
  explicit Engine(Instance& instance) : instance_(instance) {}

  ScriptCache& scripts();
  void FlushScripts() { scripts_.reset(); }
  // The libraries as `edit` sees them.
  absl::StatusOr<LibraryCache*> Libraries(store::Edit& edit);

 private:
  Instance& instance_;
  std::optional<ScriptCache> scripts_;
  std::optional<LibraryCache> libraries_;
};

}  // namespace scoria::script
