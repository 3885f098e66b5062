#include "types/deadlines.h"

#include "types/errors.h"

namespace scoria {

using std::chrono::milliseconds;

absl::StatusOr<Millis> DeadlineAfter(Edit& edit, milliseconds ttl) {
  Millis deadline = 0;
  if (__builtin_add_overflow(edit.now(), ttl.count(), &deadline))
    return errors::InvalidExpireTime();
  return deadline;
}

absl::StatusOr<Millis> ResolveExpiry(Edit& edit, const Expiry& expiry, Millis current) {
  if (const auto* ttl = std::get_if<milliseconds>(&expiry)) {
    if (ttl->count() <= 0) return errors::InvalidExpireTime();
    return DeadlineAfter(edit, *ttl);
  }
  if (const auto* deadline = std::get_if<Deadline>(&expiry)) {
    if (deadline->time_since_epoch().count() <= 0) return errors::InvalidExpireTime();
    return deadline->time_since_epoch().count();
  }
  return std::holds_alternative<KeepTtl>(expiry) ? current : 0;
}

bool Allows(ExpireIf condition, Millis current, Millis wanted) {
  if (condition.has_deadline == (current != 0 ? When::kIfAbsent : When::kIfPresent)) return false;
  switch (condition.direction) {
    case ExpireIf::Direction::kLater:
      return current != 0 && wanted > current;
    case ExpireIf::Direction::kEarlier:
      return current == 0 || wanted < current;
    case ExpireIf::Direction::kAny:
      break;
  }
  return true;
}

Lifetime LifetimeOf(Edit& edit, Millis deadline) {
  if (deadline == 0) return {};
  return {Deadline(milliseconds(deadline)), milliseconds(deadline - edit.now())};
}

void ExpireEntry(Entry& entry, Millis deadline) {
  if (deadline <= entry.edit().now()) {
    entry.Erase();
    entry.Notify(EventClass::kGeneric, "del");
  } else {
    entry.SetDeadline(deadline);
    entry.Notify(EventClass::kGeneric, "expire");
  }
}

bool PersistEntry(Entry& entry) {
  if (entry.header().deadline == 0) return false;
  entry.SetDeadline(0);
  entry.Notify(EventClass::kGeneric, "persist");
  return true;
}

}  // namespace scoria
