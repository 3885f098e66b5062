// As much of replication as `redis-cli --rdb` needs.

#include "dump/export.h"
#include "server/client.h"
#include "server/server_commands.h"
#include "types/instance.h"
#include "util/file.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

constexpr size_t kCopyBytes = size_t{1} << 20;

absl::Status ReplConf(Call& call) {
  if (call.args.left() % 2 != 0) return errors::Syntax();
  while (!call.args.done()) {
    if (!call.args.Flag("capa") && !call.args.Flag("rdb-only")) {
      return errors::Invalid(Cat("Unrecognized REPLCONF option: ", call.args.Bytes()));
    }
    call.args.Bytes();
  }
  return call.Ok();
}

// The size goes first, so the file is written whole before any of it is replied.
absl::Status Sync(Call& call) {
  store::Store& store = call.context.instance->store();
  SCORIA_ASSIGN_OR_RETURN(File file, File::Temporary(store.path()));
  SCORIA_ASSIGN_OR_RETURN(
      const DumpSummary summary,
      dump::WriteDump(store, {.format = DumpFormat::kRdb},
                      [&](std::string_view bytes) { RaiseIfError(file.Append(bytes)); }));
  call.reply.Raw(Cat("$", summary.bytes, "\r\n"));
  for (uint64_t offset = 0; offset < summary.bytes; offset += kCopyBytes) {
    SCORIA_ASSIGN_OR_RETURN(const std::string piece, file.ReadAt(offset, kCopyBytes));
    call.reply.Raw(piece);
  }
  Client::Of(call).Quit();
  return absl::OkStatus();
}

constexpr uint32_t kReplication = kAdmin | kDangerous | kNoScript;

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"replconf", -1, kReplication, {}, ReplConf, "[CAPA name] [RDB-ONLY 1]",
     "Accepts what redis-cli --rdb announces.", "O(1)", "Knows no other option."},
    {"sync", 1, kReplication | kNoMulti | kWaits, {}, Sync, "",
     "Sends a snapshot of all databases as an RDB file, for redis-cli --rdb.", "O(database)",
     "The connection then closes: no stream of commands follows."},
};
// clang-format on

}  // namespace

commands::CommandGroup ReplicationCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
