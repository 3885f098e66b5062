#pragma once

#include <optional>
#include <string_view>

#include "absl/types/span.h"

namespace scoria::server {

// Settings of Redis that have no counterpart here.
struct ForeignSetting {
  enum Treatment {
    // A file may have it, and the log says that it means nothing.
    kIgnored,
    // To ignore it would be unsafe, so a file that has it does not load.
    kRefused,
  };

  // Glob patterns, with spaces between them.
  std::string_view names;
  Treatment treatment;
  std::string_view reason;
  // The value that describes what scoria does, if there is one. It is accepted without comment, and
  // CONFIG GET shows it. Such a row has no patterns.
  std::optional<std::string_view> in_effect = {};

  bool InEffect(std::string_view value) const;
};

absl::Span<const ForeignSetting> ForeignSettings();
// The first row that matches, in any case. Null if there is none.
const ForeignSetting* FindForeignSetting(std::string_view name);

}  // namespace scoria::server
