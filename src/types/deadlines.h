#pragma once

#include "types/run.h"

// Deadline arithmetic, shared by keys and hash fields.
namespace scoria {

// The moment `ttl` from now, which may be in the past. Fails on overflow.
absl::StatusOr<Millis> DeadlineAfter(Edit& edit, std::chrono::milliseconds ttl);

// The deadline that `expiry` asks for, given the `current` one; zero is none. Fails for a time that
// is not positive or overflows. The result may have passed.
absl::StatusOr<Millis> ResolveExpiry(Edit& edit, const Expiry& expiry, Millis current);

inline bool HasPassed(Edit& edit, Millis deadline) {
  return deadline != 0 && deadline <= edit.now();
}

// Whether `condition` lets `wanted` replace `current`, which is zero for none.
bool Allows(ExpireIf condition, Millis current, Millis wanted);

Lifetime LifetimeOf(Edit& edit, Millis deadline);

// Gives an existing key `deadline`, or deletes it if that has passed, and reports the change.
void ExpireEntry(Entry& entry, Millis deadline);
// Lifts the deadline and reports it. Returns false if there was none.
bool PersistEntry(Entry& entry);

}  // namespace scoria
