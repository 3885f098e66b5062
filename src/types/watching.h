#pragma once

#include "events/watches.h"
#include "types/run.h"

namespace scoria {

// WATCH: adds `keys` of the context's database to `watch`.
inline absl::Status WatchKeys(const Context& context, Names keys, events::Watch& watch) {
  // As a write it keeps its locks however many keys there are.
  return Write(context, keys, [&](Edit& edit) {
    for (const std::string_view key : keys) watch.Add(edit, key);
    return absl::OkStatus();
  });
}

}  // namespace scoria
