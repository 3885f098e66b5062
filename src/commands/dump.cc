#include "commands/call.h"
#include "dump/payload.h"

namespace scoria::commands {
namespace {

absl::Status Dump(Call& call) {
  return call.Bulk(dump::DumpValue(*call.context.edit, call.args.Bytes()));
}

absl::Status Restore(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  Args ttl_word(args.Take(1));
  const std::string_view payload = args.Bytes();
  dump::RestoreTerms terms{.from_now = true};
  // Eviction hints: checked, and then of no use, since nothing is ever evicted.
  std::optional<int64_t> idle;
  std::optional<int64_t> uses;
  while (!args.done()) {
    if (args.Flag("replace")) {
      terms.replace = true;
    } else if (args.Flag("absttl")) {
      terms.from_now = false;
    } else if (!uses && args.left() > 1 && args.Flag("idletime")) {
      idle = args.Int64();
      if (idle < 0) args.Fail(errors::Invalid("Invalid IDLETIME value, must be >= 0"));
    } else if (!idle && args.left() > 1 && args.Flag("freq")) {
      uses = args.Int64();
      if (uses < 0 || uses > 255) {
        args.Fail(errors::Invalid("Invalid FREQ value, must be >= 0 and <= 255"));
      }
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());

  store::Edit& edit = *call.context.edit;
  terms.time = ttl_word.Int64();
  if (!ttl_word.status().ok()) {
    // Redis looks at the key before it judges the time.
    SCORIA_RETURN_IF_ERROR(dump::CheckTarget(edit, key, terms.replace));
    return ttl_word.status();
  }
  return call.Ok(dump::RestoreValue(edit, key, payload, terms));
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"dump", 2, kRead, kFirstKey, Dump, "key",
     "Returns the value as a payload for RESTORE, here or in Redis.", "O(size)",
     "The payload has the oldest RDB version that holds the value, and is at most 512 MB."},
    {"restore", -4, kWrite | kBlind | kDangerous, kFirstKey, Restore,
     "key ttl payload [REPLACE] [ABSTTL] [IDLETIME seconds] [FREQ count]",
     "Creates a key from what DUMP returned, here or in Redis or Valkey.", "O(size)",
     "IDLETIME and FREQ have no effect. Every payload is checked in full."},
};
// clang-format on

}  // namespace

CommandGroup DumpCommands() { return {"generic", kCommands}; }

}  // namespace scoria::commands
