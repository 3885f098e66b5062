#pragma once

#include <memory>

#include "store/store.h"

namespace scoria {

namespace events {
class Alarms;
class Hub;
class ScriptControl;
}  // namespace events
namespace script {
class Engine;
}
class ScanCursors;

// An open store, with the state that its users share.
class Instance {
 public:
  // Sets the observer and the field sweeper of `hooks`.
  static absl::StatusOr<std::unique_ptr<Instance>> Open(const std::filesystem::path& path,
                                                        Options options,
                                                        store::Store::Hooks hooks = {});
  ~Instance();

  store::Store& store() const { return *store_; }
  events::Hub& events() const { return *events_; }
  events::Alarms& alarms() const { return *alarms_; }
  ScanCursors& scan_cursors() const { return *scan_cursors_; }
  events::ScriptControl& script_control() const { return *script_control_; }
  // Kept for script::Engine::Of(), which fills it.
  std::shared_ptr<script::Engine>& script_engine() { return script_engine_; }

 private:
  Instance();

  std::unique_ptr<events::Hub> events_;
  std::unique_ptr<ScanCursors> scan_cursors_;
  std::unique_ptr<events::ScriptControl> script_control_;
  std::shared_ptr<script::Engine> script_engine_;
  std::unique_ptr<store::Store> store_;
  std::unique_ptr<events::Alarms> alarms_;  // stops before the store closes
};

}  // namespace scoria
