#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string_view>

#include "commands/table.h"

namespace scoria::server {

// Redis's ACL categories, in its order.
inline constexpr std::array<std::string_view, 22> kCategoryNames = {
    "keyspace",  "read",       "write",       "set",      "sortedset",   "list",
    "hash",      "string",     "array",       "bitmap",   "hyperloglog", "geo",
    "stream",    "pubsub",     "admin",       "fast",     "slow",        "blocking",
    "dangerous", "connection", "transaction", "scripting"};

// Indexed like kCategoryNames.
using Categories = std::bitset<kCategoryNames.size()>;

// In any case, without the @.
std::optional<size_t> FindCategory(std::string_view name);
// Worked out from the command's group and flags, which takes about a microsecond.
Categories CategoriesOf(const commands::CommandTable::Command& command);
bool InCategory(const commands::CommandTable::Command& command, std::string_view category);

}  // namespace scoria::server
