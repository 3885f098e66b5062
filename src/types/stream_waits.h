#pragma once

#include "absl/container/inlined_vector.h"
#include "scoria/streams.h"

// What a blocking XREAD or XREADGROUP does between finding nothing and waiting. Call these in the
// edit of that try.
namespace scoria {

// Replaces each From::kNew with the stream's last id, so that later tries see what is added.
absl::Status PinNewSources(const Context& context, absl::Span<StreamSource> sources);

// Arranges another try for when a pending entry of `group` will have been idle for `min_idle`.
absl::Status SetClaimAlarms(const Context& context, std::string_view group, StreamSources sources,
                            std::chrono::milliseconds min_idle);

using StreamKeys = absl::InlinedVector<std::string_view, 4>;
inline StreamKeys KeysOf(StreamSources sources) {
  StreamKeys keys;
  for (const StreamSource& source : sources) keys.push_back(source.key);
  return keys;
}

inline bool StartsAt(const StreamSource& source, StreamSource::From from) {
  return source.from == decltype(source.from)(from);
}

}  // namespace scoria
