#include "commands/call.h"
#include "commands/session.h"
#include "types/run.h"
#include "types/watching.h"

namespace scoria::commands {
namespace {

absl::Status Multi(Call& call) {
  if (call.session.queue()) return errors::Invalid("MULTI calls can not be nested");
  call.session.queue() = Session::Queue{};
  return call.Ok();
}

absl::Status Discard(Call& call) {
  if (!call.session.queue()) return errors::Invalid("DISCARD without MULTI");
  call.session.EndTransaction();
  return call.Ok();
}

absl::Status RunQueue(Call& call, const Session::Queue& queue) {
  KeyList keys;
  KeyList words;
  bool everything = false;
  for (const Session::Queue::Item& item : queue.items) {
    const CommandSpec& spec = *item.command->spec;
    if (!spec.Repeatable() && !call.context.may_wait) return WouldBlock();
    words.assign(item.words.begin(), item.words.end());
    everything |= spec.keys.Collect(words, keys) || spec.Has(kEverything | kScansKeys);
  }
  for (const events::Watch::Key& key : call.session.watch().keys()) keys.push_back(key.name);

  Context inner = call.context;
  const store::Scope scope{.keys = keys, .writes = true, .everything = everything};
  SCORIA_RETURN_IF_ERROR(Run(call.context, scope, [&](Edit& edit) {
    if (!call.session.watch().Intact(edit)) {
      call.reply.NullArray();
      return absl::OkStatus();
    }
    inner.edit = &edit;
    call.reply.Array(queue.items.size());
    for (const Session::Queue::Item& item : queue.items) {
      words.assign(item.words.begin(), item.words.end());
      absl::Status status = call.session.Run(*item.command, words, inner, call.reply);
      if (IsWouldBlock(status)) return status;
      if (!status.ok()) call.reply.Error(status);
    }
    return absl::OkStatus();
  }));
  call.context.db = inner.db;
  return absl::OkStatus();
}

absl::Status Exec(Call& call) {
  const std::optional<Session::Queue>& queue = call.session.queue();
  if (!queue) return errors::Invalid("EXEC without MULTI");
  absl::Status status =
      queue->failed
          ? absl::AbortedError("EXECABORT Transaction discarded because of previous errors.")
          : RunQueue(call, *queue);
  if (!IsWouldBlock(status)) call.session.EndTransaction();
  return status;
}

absl::Status Watch(Call& call) {
  if (call.session.queue()) return errors::Invalid("WATCH inside MULTI is not allowed");
  return call.Ok(WatchKeys(call.context, call.args.Rest(), call.session.watch()));
}

absl::Status Unwatch(Call& call) {
  // EXEC forgets the keys when it ends, and needs them if it has to run again.
  if (!call.session.queue()) call.session.watch().Clear();
  return call.Ok();
}

constexpr uint32_t kControl = kNotQueued | kNoScript | kFast;

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"multi", 1, kControl, {}, Multi, "", "Starts queueing commands for EXEC."},
    {"exec", 1, kNotQueued | kNoScript, {}, Exec, "",
     "Runs the queued commands as one atomic write.", "That of the commands"},
    {"discard", 1, kControl, {}, Discard, "", "Drops the queued commands."},
    {"watch", -2, kControl | kGlances, kAllKeys, Watch, "key [key ...]",
     "Makes the next EXEC fail if one of the keys changes.", "O(keys)"},
    {"unwatch", 1, kNoScript | kFast, {}, Unwatch, "", "Forgets all watched keys."},
};
// clang-format on

}  // namespace

CommandGroup TransactionCommands() { return {"transactions", kCommands}; }

}  // namespace scoria::commands
