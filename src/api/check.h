#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "absl/status/statusor.h"
#include "scoria/options.h"

namespace scoria {

struct CheckOptions {
  Options database = {};
  bool repair = false;
  // Receives a line for each fault, with the key's name if it has one, and for each step of repair.
  std::function<void(std::string_view)> report;
  // May be empty. Counts keys.
  std::function<void(uint64_t done, std::optional<uint64_t> total)> progress = {};
};

struct CheckSummary {
  uint64_t keys = 0;
  uint64_t found = 0;
  // The faults that the database still has.
  uint64_t left = 0;
};

// `scoria check`: opens the database in `dir`, and checks its checksums and every invariant. A
// fault is no failure, unless it keeps the database from opening.
absl::StatusOr<CheckSummary> Check(const std::filesystem::path& dir, const CheckOptions& options);

}  // namespace scoria
