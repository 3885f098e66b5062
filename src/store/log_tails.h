#pragma once

#include <filesystem>

#include "absl/status/status.h"

namespace scoria::store {

// RocksDB takes a record that runs past the end of a log or manifest for a write that a crash cut
// short, and silently drops it with all that follows. This returns DataLoss if such a record in
// `folder` is in fact whole, and only its length is damaged.
absl::Status CheckLogTails(const std::filesystem::path& folder);

}  // namespace scoria::store
