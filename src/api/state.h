#pragma once

#include <memory>

#include "scoria/db.h"
#include "types/context.h"
#include "types/instance.h"

namespace scoria {

struct Db::State {
  std::shared_ptr<Instance> instance;
  Context context;
};

// Db::Open() with the store's hooks, for tools and tests.
absl::StatusOr<std::unique_ptr<Db>> OpenDb(const std::filesystem::path& dir, Options options,
                                           store::Store::Hooks hooks);

}  // namespace scoria
