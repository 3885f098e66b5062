#pragma once

#include "absl/status/status.h"
#include "util/text.h"

// Redis's error texts about consumer groups.
namespace scoria::errors {

inline absl::Status NoKeyOrGroup(std::string_view key, std::string_view group,
                                 std::string_view where = {}) {
  return absl::NotFoundError(
      Cat("NOGROUP No such key '", key, "' or consumer group '", group, "'", where));
}

inline absl::Status NoGroupToRead(std::string_view key, std::string_view group) {
  return NoKeyOrGroup(key, group, " in XREADGROUP with GROUP option");
}

inline absl::Status NoGroup(std::string_view key, std::string_view group) {
  return absl::NotFoundError(
      Cat("NOGROUP No such consumer group '", group, "' for key name '", key, "'"));
}

inline absl::Status NoStreamForGroup() {
  return absl::NotFoundError(
      "The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to use "
      "the MKSTREAM option to create an empty stream automatically.");
}

inline absl::Status NegativeRetryCount() {
  return absl::InvalidArgumentError("Invalid RETRYCOUNT value, must be >= 0");
}

inline absl::Status NotForGroups(std::string_view id) {
  return absl::InvalidArgumentError(
      Cat("The ", id,
          " ID is meaningless in the context of XREADGROUP: you want to read the history of this "
          "consumer by specifying a proper ID, or use the > ID to get new messages. The ",
          id, " ID would just return an empty result set."));
}

}  // namespace scoria::errors
