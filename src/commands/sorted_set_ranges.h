#pragma once

#include "commands/args.h"
#include "scoria/sorted_sets.h"

// How sorted-set commands spell a range.
namespace scoria::commands {

enum class RangeBy { kRank, kScore, kLex };

absl::StatusOr<ZSelection> ParseSelection(RangeBy by, std::string_view min, std::string_view max);

// What a command's name settles. Options may choose the rest.
struct RangeForm {
  std::optional<RangeBy> by = {};
  std::optional<bool> reverse = {};
  bool stores = false;
};

struct RangeRequest {
  ZSelection range;
  ZRangeOptions options;
  bool with_scores = false;
};

// Takes the two ends and all the options of ZRANGE or one of its kin.
absl::StatusOr<RangeRequest> TakeRange(Args& args, RangeForm form);

}  // namespace scoria::commands
