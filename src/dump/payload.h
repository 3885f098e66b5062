#pragma once

#include <optional>
#include <string>

#include "store/entry.h"

// What DUMP replies and RESTORE takes: one value in RDB, which crosses to and from Redis.
namespace scoria::dump {

// nullopt if the key is missing. Fails if the payload would be longer than a string may be.
absl::StatusOr<std::optional<std::string>> DumpValue(store::Edit& edit, std::string_view key);

// Replaces `key`, or fails with Redis's errors. A `deadline` that has passed only removes the key.
absl::Status RestoreValue(store::Edit& edit, std::string_view key, std::string_view payload,
                          store::Millis deadline);

// If RestoreValue() failed because the payload is sound but scoria cannot hold it, what it is.
std::optional<std::string_view> UnsupportedPayload(const absl::Status& status);

}  // namespace scoria::dump
