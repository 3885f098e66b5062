#include "server/server_commands.h"
#include "server/shared.h"
#include "store/edit.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

absl::Status AlreadySaving() { return errors::Invalid("Background save already in progress"); }

// A transaction may be abandoned and run again, and what it writes belongs in the backup.
absl::Status StartAfterCommit(Call& call, std::string_view activity, bool (*start)(Shared&)) {
  call.context.edit->OnCommit(
      [&shared = Shared::Of(call), start](store::Ticket) { start(shared); });
  call.reply.Status(std::string(activity) + " scheduled");
  return absl::OkStatus();
}

bool StartBackup(Shared& shared) {
  if (!shared.backups.Reserve()) return false;
  // A failure is logged, and shows in INFO.
  shared.offload([&shared] { shared.backups.Make(shared.instance->store()).IgnoreError(); });
  return true;
}

bool StartCheckpoint(Shared& shared) {
  if (shared.backups.checkpointing.exchange(true)) return false;
  shared.offload([&shared] {
    // The journal stays as it is, and the store's own checkpoints report the cause.
    shared.instance->store().Flush().IgnoreError();
    shared.backups.checkpointing = false;
  });
  return true;
}

absl::Status Save(Call& call) {
  Shared& shared = Shared::Of(call);
  if (!shared.backups.Reserve()) return AlreadySaving();
  return call.Ok(shared.backups.Make(shared.instance->store()));
}

absl::Status BgSave(Call& call) {
  call.args.Flag("SCHEDULE");
  if (!call.args.done()) return errors::Syntax();
  Shared& shared = Shared::Of(call);
  if (shared.backups.running()) return AlreadySaving();
  if (call.context.edit != nullptr) return StartAfterCommit(call, "Background saving", StartBackup);
  if (!StartBackup(shared)) return AlreadySaving();
  call.reply.Status("Background saving started");
  return absl::OkStatus();
}

absl::Status BgRewriteAof(Call& call) {
  if (call.context.edit != nullptr) {
    return StartAfterCommit(call, "Background append only file rewriting", StartCheckpoint);
  }
  if (!StartCheckpoint(Shared::Of(call))) {
    return errors::Invalid("Background append only file rewriting already in progress");
  }
  call.reply.Status("Background append only file rewriting started");
  return absl::OkStatus();
}

absl::Status LastSave(Call& call) {
  call.reply.Integer(Shared::Of(call).backups.last_time());
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"save", 1, kAdmin | kNoScript | kNoMulti | kWaits, {}, Save, "", "Makes a backup, and waits for it.",
     "O(backlog + files)", "As BGSAVE. Other clients carry on."},
    {"bgsave", -1, kAdmin | kNoScript | kWaits, {}, BgSave, "[SCHEDULE]", "Makes a backup in the background.",
     "O(backlog + files)", "Makes a database directory under `backups/`, and no RDB file. The last three are kept."},
    {"lastsave", 1, kAdmin | kFast, {}, LastSave, "", "Gives the time of the last backup, or else of the server's start."},
    {"bgrewriteaof", 1, kAdmin | kNoScript | kWaits, {}, BgRewriteAof, "",
     "Moves the journal's writes into table files, in the background.", "O(backlog)",
     "There is no append-only file, and this also happens by itself."},
};
// clang-format on

}  // namespace

commands::CommandGroup BackupCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
