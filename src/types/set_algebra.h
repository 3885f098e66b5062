#pragma once

#include "types/set_value.h"

// Each function visits every member of its result once, until `visit` returns false, and needs
// memory only for a cursor or a packed value per set. `sets` is not empty.
namespace scoria {

using SetOperation = void (*)(absl::Span<const SetValue> sets, Visitor visit);

// Takes time by the smallest set.
void Intersect(absl::Span<const SetValue> sets, Visitor visit);
// The members of the first set that are in no other. Takes time by the first.
void Subtract(absl::Span<const SetValue> sets, Visitor visit);
void Unite(absl::Span<const SetValue> sets, Visitor visit);

}  // namespace scoria
