#include "types/instance.h"

#include "events/alarms.h"
#include "events/hub.h"
#include "events/script_control.h"
#include "types/hash_value.h"
#include "types/scan_cursors.h"
#include "util/status.h"

namespace scoria {

Instance::Instance()
    : events_(std::make_unique<events::Hub>()),
      scan_cursors_(std::make_unique<ScanCursors>()),
      script_control_(std::make_unique<events::ScriptControl>()) {}

Instance::~Instance() = default;

absl::StatusOr<std::unique_ptr<Instance>> Instance::Open(const std::filesystem::path& path,
                                                         Options options,
                                                         store::Store::Hooks hooks) {
  std::unique_ptr<Instance> instance(new Instance);
  hooks.observer = instance->events_.get();
  hooks.sweep_fields = HashValue::Sweep;
  SCORIA_ASSIGN_OR_RETURN(instance->store_,
                          store::Store::Open(path, std::move(options), std::move(hooks)));
  instance->alarms_ =
      std::make_unique<events::Alarms>(instance->store(), instance->events().waiters());
  return instance;
}

}  // namespace scoria
