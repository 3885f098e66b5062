#include "commands/call.h"
#include "scoria/keys.h"
#include "types/instance.h"

namespace scoria::commands {
namespace {

absl::Status DbSize(Call& call) { return call.Integer(call.As<Keys>().DbSize()); }

template <absl::Status (Keys::*kFlush)()>
absl::Status Flush(Call& call) {
  if (!call.args.Flag("SYNC")) call.args.Flag("ASYNC");
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Ok((call.As<Keys>().*kFlush)());
}

absl::Status SwapDb(Call& call) {
  const int a = call.args.Int32("invalid first DB index");
  const int b = call.args.Int32("invalid second DB index");
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Ok(call.As<Keys>().SwapDb(a, b));
}

template <absl::Status (store::Store::*kWork)()>
absl::Status Maintain(Call& call) {
  return call.Ok((call.context.instance->store().*kWork)());
}

constexpr uint32_t kMaintenance = kAdmin | kDangerous | kWaits | kNoMulti | kNoScript;
constexpr uint32_t kSweeping = kWrite | kEverything | kDangerous;
constexpr std::string_view kFreedLater = "Disk space comes back in the background, with SYNC too.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"dbsize", 1, kRead | kEverything | kFast, {}, DbSize, "", "Counts the database's keys.",
     "O(1 + keys expired but not yet swept)", "Keys that have expired are never counted."},
    {"flushdb", -1, kSweeping, {}, Flush<&Keys::FlushDb>, "[ASYNC | SYNC]",
     "Deletes every key of the database.", "O(1)", kFreedLater},
    {"flushall", -1, kSweeping, {}, Flush<&Keys::FlushAll>, "[ASYNC | SYNC]",
     "Deletes every key of every database.", "O(1)", kFreedLater},
    {"swapdb", 3, kSweeping | kFast, {}, SwapDb, "index index", "Swaps two databases."},
    {"debug", -2, kMaintenance, {}, nullptr, "subcommand", "Maintains the files.", "See each",
     "Has only FLUSH and COMPACT, which Redis lacks."},
    {"debug|flush", 2, kMaintenance, {}, Maintain<&store::Store::Flush>, "",
     "Writes all recent changes to table files.", "O(recent changes)"},
    {"debug|compact", 2, kMaintenance, {}, Maintain<&store::Store::Compact>, "",
     "Rewrites the files without expired and deleted data.", "O(all data)"},
};
// clang-format on

}  // namespace

CommandGroup DatabaseCommands() { return {"server", kCommands}; }

}  // namespace scoria::commands
