#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "server/config/settings.h"

// Files in the manner of redis.conf. Errors name the file and line, and never repeat a value.
namespace scoria::server {

// Applies the file, and those that it includes, to `settings`. Returns a sentence for each kind of
// setting in it that means nothing here.
absl::StatusOr<std::vector<std::string>> LoadConfigFile(const std::filesystem::path& path,
                                                        Settings& settings);

// A file that holds only `user` lines.
absl::StatusOr<std::vector<UserLine>> LoadAclFile(const std::filesystem::path& path);

// `words` as a line that reads back the same.
std::string ConfigLine(absl::Span<const std::string> words);

// Drops the lines whose first word `is_stale`, keeps all others and appends `lines`, atomically.
// This is done for clients, so it refuses a file that is not inside `directory`.
absl::Status RewriteConfigFile(const std::filesystem::path& path,
                               const std::filesystem::path& directory,
                               absl::FunctionRef<bool(std::string_view name)> is_stale,
                               absl::Span<const std::string> lines);

}  // namespace scoria::server
