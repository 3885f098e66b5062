#pragma once

#include "scoria/lists.h"
#include "scoria/sorted_sets.h"

namespace scoria {

// How long a call may sleep. Zero only looks, unlike in Redis; kForever has no end.
using Patience = std::optional<std::chrono::milliseconds>;
inline constexpr Patience kForever = std::nullopt;

// Pops that put their thread to sleep until there is something to take, and return nullopt if their
// patience runs out first. Threads and a server's clients are served together, in order of arrival.
//
// A key of another type fails at once, but one that appears later is ignored. In a transaction
// nothing sleeps. Destroying the Db fails the calls that sleep on it with Cancelled.
class Blocking {
 public:
  explicit Blocking(const Context& context) : context_(context) {}

  // BLPOP, BRPOP and BLMPOP: Lists::LMPop().
  absl::StatusOr<std::optional<PoppedElements>> BLMPop(Names keys, ListEnd end, Patience patience,
                                                       uint64_t count = 1);
  // BLMOVE and BRPOPLPUSH: Lists::LMove().
  absl::StatusOr<std::optional<std::string>> BLMove(std::string_view source,
                                                    std::string_view destination, ListEnd from,
                                                    ListEnd to, Patience patience);
  // BZPOPMIN, BZPOPMAX and BZMPOP: SortedSets::ZMPop().
  absl::StatusOr<std::optional<ZPopped>> BZMPop(Names keys, ZEnd end, Patience patience,
                                                uint64_t count = 1);

 private:
  const Context& context_;
};

}  // namespace scoria
