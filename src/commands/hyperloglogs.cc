#include "scoria/hyperloglogs.h"

#include "commands/call.h"

namespace scoria::commands {
namespace {

absl::Status PfAdd(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.Integer(call.As<HyperLogLogs>().PfAdd(key, call.args.Rest()));
}

absl::Status PfCount(Call& call) {
  return call.Integer(call.As<HyperLogLogs>().PfCount(call.args.Rest()));
}

absl::Status PfMerge(Call& call) {
  const std::string_view destination = call.args.Bytes();
  return call.Ok(call.As<HyperLogLogs>().PfMerge(destination, call.args.Rest()));
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"pfadd", -2, kWrite | kBlind | kFast, kFirstKey, PfAdd, "key [element ...]",
     "Adds elements to a HyperLogLog.", "O(elements); writes only if a register changes"},
    {"pfcount", -2, kRead | kLikeWrite, kAllKeys, PfCount, "key [key ...]",
     "Estimates how many distinct elements some HyperLogLogs have seen.", "O(keys)"},
    {"pfmerge", -2, kWrite | kStore, kAllKeys, PfMerge, "destination [source ...]",
     "Adds all that other HyperLogLogs have seen to one.", "O(keys)"},
};
// clang-format on

}  // namespace

CommandGroup HyperLogLogCommands() { return {"hyperloglog", kCommands}; }

}  // namespace scoria::commands
