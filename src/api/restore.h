#pragma once

#include "scoria/dump.h"
#include "store/store.h"

namespace scoria {

// Restore(), with Store::Hooks::file_system under the databases that it opens.
absl::StatusOr<RestoreSummary> RestoreWith(const std::filesystem::path& dir,
                                           const std::filesystem::path& file,
                                           const RestoreOptions& options,
                                           std::shared_ptr<rocksdb::FileSystem> file_system);

}  // namespace scoria
