#pragma once

#include <optional>
#include <string>

#include "store/entry.h"

// What DUMP replies and RESTORE takes: one value in RDB, which crosses to and from Redis.
namespace scoria::dump {

// nullopt if the key is missing. Fails if the payload would be longer than a string may be.
absl::StatusOr<std::optional<std::string>> DumpValue(store::Edit& edit, std::string_view key);

struct RestoreTerms {
  bool replace = false;
  // In milliseconds; zero is no deadline. One that has passed only removes the key.
  store::Millis time = 0;
  bool from_now = false;
};

// Fails with BUSYKEY if `key` exists and may not be replaced.
absl::Status CheckTarget(store::Edit& edit, std::string_view key, bool replace);

// RESTORE. Fails with Redis's errors, of which CheckTarget()'s comes first.
absl::Status RestoreValue(store::Edit& edit, std::string_view key, std::string_view payload,
                          RestoreTerms terms);

// If RestoreValue() failed because the payload is sound but scoria cannot hold it, what it is.
std::optional<std::string_view> UnsupportedPayload(const absl::Status& status);

}  // namespace scoria::dump
