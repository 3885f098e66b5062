#include "server/shared.h"

#include "events/hub.h"
#include "events/script_control.h"
#include "server/client.h"
#include "server/clock.h"
#include "server/server_commands.h"
#include "util/random.h"
#include "util/text.h"

namespace scoria::server {
namespace {

std::string NewRunId() {
  constexpr size_t kDigits = 40;
  std::string id;
  while (id.size() < kDigits) id += Cat(absl::Hex(RandomBelow(16)));
  return id;
}

}  // namespace

Shared::Shared(std::shared_ptr<Instance> served, Owner given)
    : instance(std::move(served)),
      table(ServerGroups()),
      owner(std::move(given)),
      started_at(SteadyNanos()),
      run_id(NewRunId()),
      users(table, epoch),
      stats(instance->store(), table.commands().size()) {}

Shared& Shared::Of(const commands::Call& call) { return Client::Of(call).shared(); }

void Shared::Configure(Settings changed) {
  instance->store().set_fsync(changed.FsyncPolicy());
  instance->script_control().busy_after_ms = changed.busy_reply_threshold;
  instance->script_control().memory_limit = changed.script_memory;
  instance->events().notifier().Set(
      events::Notifier::Parse(changed.notify_keyspace_events).value());
  if (owner.reconfigured) owner.reconfigured(changed);
  settings_ = std::make_shared<const Settings>(std::move(changed));
  ++epoch;
}

}  // namespace scoria::server
