#pragma once

#include "scoria/common.h"
#include "util/status.h"

namespace scoria {

// All that `each` gives to the visitor that it is handed: the vector form of a streaming method.
inline absl::StatusOr<std::vector<std::string>> CollectStrings(
    absl::FunctionRef<absl::Status(Visitor)> each) {
  std::vector<std::string> items;
  SCORIA_RETURN_IF_ERROR(each([&](std::string_view item) {
    items.emplace_back(item);
    return true;
  }));
  return items;
}

// The same, for items that may be absent.
inline absl::StatusOr<std::vector<std::optional<std::string>>> CollectOptionalStrings(
    absl::FunctionRef<absl::Status(absl::FunctionRef<bool(std::optional<std::string_view>)>)>
        each) {
  std::vector<std::optional<std::string>> items;
  SCORIA_RETURN_IF_ERROR(each([&](std::optional<std::string_view> item) {
    items.emplace_back(item);
    return true;
  }));
  return items;
}

}  // namespace scoria
