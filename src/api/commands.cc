#include "scoria/commands.h"

#include "api/execute.h"
#include "dump/payload.h"
#include "types/footprint.h"
#include "types/run.h"

namespace scoria {

absl::StatusOr<Value> Commands::Execute(Names command) { return ExecuteIn(context_, command); }

absl::StatusOr<std::optional<std::string>> Commands::DumpKey(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) { return dump::DumpValue(edit, key); });
}

absl::Status Commands::RestoreKey(std::string_view key, std::string_view payload,
                                  const RestoreKeyOptions& options) {
  dump::RestoreTerms terms{.replace = options.replace};
  // Zero would be no deadline.
  if (options.deadline)
    terms.time = std::max<Millis>(options.deadline->time_since_epoch().count(), 1);
  return Write(context_, {key},
               [&](Edit& edit) { return dump::RestoreValue(edit, key, payload, terms); });
}

absl::StatusOr<std::optional<std::string_view>> Commands::ObjectEncoding(std::string_view key) {
  return EncodingOf(context_, key);
}

absl::StatusOr<std::optional<uint64_t>> Commands::MemoryUsage(std::string_view key,
                                                              uint32_t samples) {
  return BytesOf(context_, key, samples == 0 ? UINT64_MAX : samples);
}

absl::StatusOr<uint64_t> Commands::Publish(std::string_view channel, std::string_view message) {
  SCORIA_ASSIGN_OR_RETURN(const Value listeners, Execute({"publish", channel, message}));
  return listeners.integer;
}

}  // namespace scoria
