// WAIT and WAITAOF, for a server that has a log and no replicas.

#include "commands/call.h"
#include "commands/options.h"
#include "types/instance.h"

namespace scoria::commands {
namespace {

absl::Status WaitForReplicas(Call& call) {
  call.args.Int64();
  TakeTimeout(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  call.reply.Integer(0);
  return absl::OkStatus();
}

absl::Status WaitForLog(Call& call) {
  Args& args = call.args;
  if (const int64_t local = args.Int64(); local < 0 || local > 1) {
    args.Fail(errors::Invalid("value is out of range, value must between 0 and 1"));
  }
  args.Count();
  TakeTimeout(args);
  SCORIA_RETURN_IF_ERROR(args.Finish());
  SCORIA_RETURN_IF_ERROR(call.context.instance->store().Sync());
  call.reply.Array(2);
  call.reply.Integer(1);
  call.reply.Integer(0);
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"wait", 3, kBlocking, {}, WaitForReplicas, "numreplicas timeout",
     "Returns 0, the number of replicas.", "O(1)", "It does not wait for the time-out."},
    {"waitaof", 4, kWaits | kBlocking, {}, WaitForLog, "numlocal numreplicas timeout",
     "Makes all earlier writes survive power loss, and returns 1 and 0.", "One sync",
     "It waits for the sync, whatever the numbers. In a transaction or script it covers only the writes before that."},
};
// clang-format on

}  // namespace

CommandGroup DurabilityCommands() { return {"generic", kCommands}; }

}  // namespace scoria::commands
