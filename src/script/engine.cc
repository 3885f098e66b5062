#include "script/engine.h"

#include "util/status.h"

namespace scoria::script {

Engine& Engine::Of(Instance& instance) {
  std::shared_ptr<Engine>& engine = instance.script_engine();
  if (engine == nullptr) engine = std::make_shared<Engine>(instance);
  return *engine;
}

ScriptCache& Engine::scripts() {
  if (!scripts_) scripts_.emplace(instance_.script_control(), &instance_.store().path());
  return *scripts_;
}

absl::StatusOr<LibraryCache*> Engine::Libraries(store::Edit& edit) {
  if (!libraries_) libraries_.emplace(instance_.script_control(), &instance_.store().path());
  SCORIA_RETURN_IF_ERROR(libraries_->Match(FunctionStore(edit), edit.scope().may_wait));
  return &*libraries_;
}

}  // namespace scoria::script
