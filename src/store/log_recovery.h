#pragma once

#include <filesystem>
#include <optional>

#include "absl/status/statusor.h"
#include "store/directory.h"

// For a database that does not open because a write-ahead log is damaged before its end.
namespace scoria::store {

// Ends the message of an open that fails on damage.
inline constexpr std::string_view kDamageAdvice =
    "; `scoria check` tells what `scoria check --repair` can recover";

// How many commit groups recovery would drop, at least: the damaged ones and all that follow.
// nullopt if the logs are sound, and an error if RocksDB would still not open. Changes nothing.
absl::StatusOr<std::optional<uint64_t>> GroupsBeyondDamage(const Directory& directory);

// Cuts the history at the damage. Returns the new folder that has copies of the logs as they were.
absl::StatusOr<std::filesystem::path> CutLogAtDamage(const Directory& directory);

}  // namespace scoria::store
