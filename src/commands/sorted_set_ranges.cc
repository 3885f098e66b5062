#include "commands/sorted_set_ranges.h"

#include "absl/strings/ascii.h"
#include "types/errors.h"
#include "util/numbers.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

// Redis is laxer with a bound than with a score: it may be empty, start with spaces, or overflow.
std::optional<double> ParseScoreBound(std::string_view text) {
  if (text.starts_with('(')) text.remove_prefix(1);
  if (text.empty()) return 0;
  text = ToStd(absl::StripLeadingAsciiWhitespace(ToAbsl(text)));
  if (const std::optional<double> score = ParseDouble(text)) return score;
  const std::optional<long double> wide = ParseLongDouble(text);
  return wide ? std::optional(static_cast<double>(*wide)) : std::nullopt;
}

std::optional<LexBound> ParseLexBound(std::string_view text) {
  using enum LexBound::Kind;
  if (text == "-") return LexBound{kBelowAll};
  if (text == "+") return LexBound{kAboveAll};
  if (text.starts_with('[')) return LexBound{kIncluded, text.substr(1)};
  if (text.starts_with('(')) return LexBound{kExcluded, text.substr(1)};
  return std::nullopt;
}

}  // namespace

absl::StatusOr<ZSelection> ParseSelection(RangeBy by, std::string_view min, std::string_view max) {
  if (by == RangeBy::kRank) {
    const std::optional<int64_t> first = ParseInt64(min);
    const std::optional<int64_t> last = ParseInt64(max);
    if (!first || !last) return errors::NotInteger();
    return ZSelection(RankRange{*first, *last});
  }
  if (by == RangeBy::kScore) {
    const std::optional<double> low = ParseScoreBound(min);
    const std::optional<double> high = ParseScoreBound(max);
    if (!low || !high) return errors::Invalid("min or max is not a float");
    return ZSelection(ScoreRange{*low, *high, min.starts_with('('), max.starts_with('(')});
  }
  const std::optional<LexBound> low = ParseLexBound(min);
  const std::optional<LexBound> high = ParseLexBound(max);
  if (!low || !high) return errors::Invalid("min or max not valid string range item");
  return ZSelection(LexRange{*low, *high});
}

absl::StatusOr<RangeRequest> TakeRange(Args& args, RangeForm form) {
  std::string_view min = args.Bytes();
  std::string_view max = args.Bytes();
  RangeRequest request;
  int64_t offset = 0;
  int64_t limit = -1;
  while (!args.done()) {
    if (!form.stores && args.Flag("WITHSCORES")) {
      request.with_scores = true;
    } else if (args.left() >= 3 && args.Flag("LIMIT")) {
      offset = args.Int64();
      limit = args.Int64();
    } else if (!form.reverse && args.Flag("REV")) {
      form.reverse = true;
    } else if (!form.by && args.Flag("BYLEX")) {
      form.by = RangeBy::kLex;
    } else if (!form.by && args.Flag("BYSCORE")) {
      form.by = RangeBy::kScore;
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  const RangeBy by = form.by.value_or(RangeBy::kRank);
  if (by == RangeBy::kRank && limit != -1) {
    return errors::Invalid(
        "syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
  }
  if (by == RangeBy::kLex && request.with_scores) {
    return errors::Invalid("syntax error, WITHSCORES not supported in combination with BYLEX");
  }
  request.options.reverse = form.reverse.value_or(false);
  if (by != RangeBy::kRank) {
    if (request.options.reverse) std::swap(min, max);
    // A negative number becomes more than any set holds: the offset skips all, the limit is none.
    request.options.offset = static_cast<uint64_t>(offset);
    request.options.limit = static_cast<uint64_t>(limit);
  }
  SCORIA_ASSIGN_OR_RETURN(request.range, ParseSelection(by, min, max));
  return request;
}

}  // namespace scoria::commands
