#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "store/catalog.h"
#include "store/layout.h"

// The codec of a commit group. A group is logged as one row of Family::kJournal, which costs
// RocksDB one insertion however many rows it changes; write-back puts them in their families later.
namespace scoria::store {

inline constexpr Id kJournalOwner = 0;

// `catalog` is null if the group leaves it as it was.
void BeginGroup(std::string& group, const Catalog* catalog);

// Adds a row's new `value`, null for a deletion. If `base` is not null it is the version that an
// earlier group logged, and only the difference may be written.
void AppendToGroup(std::string& group, const RowKey& key, const Blob& value, const Blob& base);

// Gives each row of `group` to `apply`, and returns the group's catalog if it has one. `base` finds
// a row's previous version.
std::optional<Catalog> ReadGroup(std::string_view group,
                                 absl::FunctionRef<Blob(const RowKey&)> base,
                                 absl::FunctionRef<void(const RowKey&, Blob)> apply);

}  // namespace scoria::store
