#include <chrono>

#include "commands/help.h"
#include "scoria/keys.h"
#include "types/footprint.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

// Rows are read in runs, so this many cost little more than Redis's five.
constexpr uint64_t kMinSamples = 256;

absl::Status ObjectEncoding(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const auto encoding, EncodingOf(call.context, call.args.Bytes()));
  call.reply.BulkOrNull(encoding);
  return absl::OkStatus();
}

absl::Status ObjectRefCount(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const uint64_t found, call.As<Keys>().Exists(call.args.Rest()));
  found != 0 ? call.reply.Integer(1) : call.reply.Null();
  return absl::OkStatus();
}

absl::Status ObjectAccess(Call& call) {
  SCORIA_ASSIGN_OR_RETURN(const uint64_t found, call.As<Keys>().Exists(call.args.Rest()));
  if (found != 0) return errors::Invalid("keys are never evicted, so access is not tracked");
  call.reply.Null();
  return absl::OkStatus();
}

absl::Status MemoryUsage(Call& call) {
  const std::string_view key = call.args.Bytes();
  uint64_t samples = kMinSamples;
  while (call.args.Flag("SAMPLES")) {
    const int64_t asked = call.args.Int64();
    if (asked < 0) call.args.FailSyntax();
    samples = asked == 0 ? UINT64_MAX : std::max<uint64_t>(asked, kMinSamples);
  }
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const std::optional<uint64_t> bytes, BytesOf(call.context, key, samples));
  bytes ? call.reply.Count(*bytes) : call.reply.Null();
  return absl::OkStatus();
}

absl::Status Time(Call& call) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  const int64_t micros = std::chrono::floor<std::chrono::microseconds>(now).count();
  call.reply.BulkArray(std::array{Cat(micros / 1'000'000), Cat(micros % 1'000'000)});
  return absl::OkStatus();
}

constexpr std::string_view kUntracked =
    "Fails for a key that exists, because access is not tracked.";

// clang-format off
constexpr CommandSpec kObjectCommands[] = {
    {"object", -2, 0, {}, nullptr, "subcommand", "Shows how a key is stored."},
    {"object|encoding", 3, kRead | kGlances, kSubcommandKey, ObjectEncoding, "key",
     "Names Redis's nearest encoding.", "O(1)",
     "`listpack` means packed in the key's record, up to scoria's own sizes. There is no `intset`."},
    {"object|refcount", 3, kRead | kGlances, kSubcommandKey, ObjectRefCount, "key",
     "Returns 1: values are never shared."},
    {"object|idletime", 3, kRead | kGlances, kSubcommandKey, ObjectAccess, "key",
     "Asks when a key was last used.",
     "O(1)", kUntracked},
    {"object|freq", 3, kRead | kGlances, kSubcommandKey, ObjectAccess, "key",
     "Asks how often a key is used.", "O(1)",
     kUntracked},
    HelpRow("object|help"),
};

constexpr CommandSpec kCommands[] = {
    {"memory", -2, 0, {}, nullptr, "subcommand", "Shows what data takes."},
    {"memory|usage", -3, kRead | kGlances, kSubcommandKey, MemoryUsage, "key [SAMPLES count]",
     "Estimates a key's size in bytes. `SAMPLES 0` reads all of it.", "O(samples)",
     "The size is that of its stored rows before compression, wherever they are. It samples at least 256."},
    HelpRow("memory|help"),
    {"time", 1, kFast, {}, Time, "", "Returns the Unix time, as seconds and microseconds."},
};
// clang-format on

}  // namespace

CommandGroup ObjectCommands() { return {"generic", kObjectCommands}; }

CommandGroup InspectionCommands() { return {"server", kCommands}; }

}  // namespace scoria::commands
