#include "scoria/sorting.h"

#include <algorithm>

#include "commands/call.h"
#include "commands/session.h"
#include "scoria/keys.h"

namespace scoria::commands {
namespace {

bool NamesKeys(std::string_view pattern) { return SortOptions{.by = pattern}.ReadsOtherKeys(); }

struct SortRequest {
  SortRequest(Args& args, bool may_store) : key(args.Bytes()) {
    while (!args.done()) {
      if (const bool descending = args.Flag("DESC"); descending || args.Flag("ASC")) {
        options.descending = descending;
      } else if (args.Flag("ALPHA")) {
        options.alphabetic = true;
      } else if (args.left() >= 3 && args.Flag("LIMIT")) {
        options.offset = std::max<int64_t>(args.Int64(), 0);
        const int64_t count = args.Int64();
        options.count = count < 0 ? std::nullopt : std::optional<uint64_t>(count);
      } else if (args.Flag("BY")) {
        // Once a pattern has turned sorting off, no later one turns it on.
        const std::string_view pattern = args.Bytes();
        if (!options.by || NamesKeys(*options.by)) options.by = pattern;
      } else if (args.Flag("GET")) {
        options.get.push_back(args.Bytes());
      } else if (may_store && args.left() >= 2 && args.Flag("STORE")) {
        target = args.Bytes();
      } else {
        args.FailSyntax();
      }
    }
  }

  std::string_view key;
  SortOptions options;
  std::optional<std::string_view> target;
};

template <bool kMayStore>
bool FindKeys(Names words, KeyList& keys) {
  Args args(words.subspan(1));
  const SortRequest request(args, kMayStore);
  if (request.target) keys.push_back(*request.target);
  return request.options.ReadsOtherKeys();
}

// What a script sees must not depend on the order that a set happens to have.
absl::Status OrderSetForScript(const Call& call, SortRequest& request) {
  SortOptions& options = request.options;
  if (!call.session.scripting() || !options.by || NamesKeys(*options.by)) return absl::OkStatus();
  SCORIA_ASSIGN_OR_RETURN(const auto type, call.As<Keys>().Type(request.key));
  if (type == KeyType::kSet) {
    options.by.reset();
    options.alphabetic = true;
  }
  return absl::OkStatus();
}

template <bool kMayStore>
absl::Status Sort(Call& call) {
  SortRequest request(call.args, kMayStore);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_RETURN_IF_ERROR(OrderSetForScript(call, request));
  auto sorting = call.As<Sorting>();
  if (request.target) {
    return call.Integer(sorting.SortStore(*request.target, request.key, request.options));
  }
  const Reply::Mark start = call.reply.mark();
  uint64_t items = 0;
  SCORIA_RETURN_IF_ERROR(
      sorting.SortEach(request.key, request.options, [&](std::optional<std::string_view> item) {
        call.reply.BulkOrNull(item);
        ++items;
        return true;
      }));
  call.reply.CloseArray(start, items);
  return absl::OkStatus();
}

constexpr std::string_view kCost =
    "O(size x log size); a pattern with * holds up all other commands";
constexpr std::string_view kDiffers = "ALPHA compares bytes, whatever the locale.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"sort", -2, kWrite | kDangerous | kCopies, {.first = 1, .last = 1, .find = FindKeys<true>},
     Sort<true>,
     "key [BY pattern] [LIMIT offset count] [GET pattern ...] [ASC | DESC] [ALPHA] "
     "[STORE destination]",
     "Sorts a list, a set or a sorted set.", kCost, kDiffers},
    {"sort_ro", -2, kRead | kDangerous, {.first = 1, .last = 1, .find = FindKeys<false>},
     Sort<false>, "key [BY pattern] [LIMIT offset count] [GET pattern ...] [ASC | DESC] [ALPHA]",
     "SORT without STORE.", kCost, kDiffers},
};
// clang-format on

}  // namespace

CommandGroup SortCommands() { return {"generic", kCommands}; }

}  // namespace scoria::commands
