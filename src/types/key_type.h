#pragma once

#include "scoria/common.h"
#include "store/record.h"

// The public and the stored names of the types, which share their numbers.
namespace scoria {

constexpr KeyType ToKeyType(store::Type type) { return static_cast<KeyType>(type); }
constexpr store::Type ToStoreType(KeyType type) { return static_cast<store::Type>(type); }

static_assert(ToKeyType(store::Type::kString) == KeyType::kString);
static_assert(ToKeyType(store::Type::kList) == KeyType::kList);
static_assert(ToKeyType(store::Type::kSet) == KeyType::kSet);
static_assert(ToKeyType(store::Type::kZSet) == KeyType::kSortedSet);
static_assert(ToKeyType(store::Type::kHash) == KeyType::kHash);
static_assert(ToKeyType(store::Type::kStream) == KeyType::kStream);

}  // namespace scoria
