#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "store/edit.h"

namespace scoria {

// The name in the first line of a library's source, "#!lua name=NAME", or Redis's error.
absl::StatusOr<std::string> LibraryNameOf(std::string_view source);
// Whether a library or a function may have this name.
bool IsFunctionName(std::string_view name);
inline constexpr char kBadFunctionName[] =
    "Library names can only contain letters, numbers, or underscores(_) and must be at least one "
    "character long";

// The source of the function libraries, which belong to no numbered database. Nothing here compiles
// them. The edit's scope must be everything, or a snapshot.
class FunctionStore {
 public:
  explicit FunctionStore(store::Edit& edit) : edit_(edit) {}

  // Name -> source.
  std::map<std::string, std::string> List() const;
  std::optional<std::string> Find(std::string_view name) const;
  // Differs whenever the libraries do, so that their compiled form can be kept. One point read.
  Blob Version() const;

  void Put(std::string_view name, std::string_view source);
  // Returns false if there is no such library.
  bool Erase(std::string_view name);
  void Clear();

 private:
  void ChangeVersion();

  store::Edit& edit_;
};

}  // namespace scoria
