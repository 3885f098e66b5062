#pragma once

#include "store/entry.h"

// The containers' Verify() and Rebuild(), for a key of any type.
namespace scoria {

absl::Status VerifyValue(const store::Entry& entry);

// Strings and lists have nothing that is derived, and stay as they are.
void RebuildValue(const store::Entry& entry);

}  // namespace scoria
