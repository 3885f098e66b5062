#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "absl/container/inlined_vector.h"
#include "store/catalog.h"

namespace scoria::store {

// What an edit does to the catalog. Counts are differences, so that edits of other keys commute.
struct Tally {
  using Ids = std::array<Id, kDatabases>;

  // The difference for one keyspace, made if need be.
  Keyspace& Of(Id keyspace) {
    const auto found = std::ranges::find(counts, keyspace, &Keyspace::id);
    return found != counts.end() ? *found : counts.emplace_back(Keyspace{.id = keyspace});
  }

  // `keyspaces` as they stand after the edit.
  void ApplyTo(Keyspaces& keyspaces) const {
    if (ids) {
      const Keyspaces before = keyspaces;
      std::ranges::transform(*ids, keyspaces.begin(), [&](Id id) {
        const auto found = std::ranges::find(before, id, &Keyspace::id);
        return found != before.end() ? *found : Keyspace{.id = id};
      });
    }
    for (const Keyspace& difference : counts) {
      const auto found = std::ranges::find(keyspaces, difference.id, &Keyspace::id);
      if (found == keyspaces.end()) continue;
      found->keys += difference.keys;
      found->expiring += difference.expiring;
    }
  }

  bool ChangesCatalog() const { return ids || !counts.empty() || horizon != 0; }

  absl::InlinedVector<Keyspace, 1> counts;
  // Each database's keyspace, if the edit flushed or swapped any.
  std::shared_ptr<const Ids> ids;
  Millis horizon = 0;
  // For the background threads and statistics.
  Millis earliest_deadline = kNever;
  uint32_t keys_expired = 0;
  bool retires = false;
};

}  // namespace scoria::store
