#include <cmath>

#include "commands/call.h"
#include "commands/list_arguments.h"
#include "commands/sorted_set_pop.h"
#include "types/instance.h"
#include "util/numbers.h"

namespace scoria::commands {
namespace {

using enum ListEnd;
using std::chrono::milliseconds;

// Reads seconds, rounding up to a millisecond.
absl::StatusOr<milliseconds> ParseTimeout(const Call& call, std::string_view word) {
  const std::optional<long double> seconds = ParseLongDouble(word);
  if (!seconds) return errors::Invalid("timeout is not a float or out of range");
  const long double millis = std::ceil(*seconds * 1000);
  if (millis < 0) return errors::Invalid("timeout is negative");
  if (millis > std::numeric_limits<int64_t>::max() - call.context.instance->store().Now()) {
    return errors::Invalid("timeout is out of range");
  }
  return milliseconds(static_cast<int64_t>(millis));
}

template <ListEnd kEnd>
absl::Status PopElement(Call& call) {
  const Names keys = call.args.Take(call.args.left() - 1);
  SCORIA_ASSIGN_OR_RETURN(const milliseconds timeout, ParseTimeout(call, call.words.back()));
  SCORIA_ASSIGN_OR_RETURN(const auto popped, call.As<Lists>().LMPop(keys, kEnd));
  if (!popped) return call.Block({keys, KeyType::kList, timeout});
  call.reply.BulkArray(Names{popped->key, popped->elements.front()});
  return absl::OkStatus();
}

absl::Status PopElements(Call& call) {
  const std::string_view seconds = call.args.Bytes();
  const ListMultiPop pop = TakeListMultiPop(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const milliseconds timeout, ParseTimeout(call, seconds));
  SCORIA_ASSIGN_OR_RETURN(const auto popped, call.As<Lists>().LMPop(pop.keys, pop.end, pop.count));
  if (!popped) return call.Block({pop.keys, KeyType::kList, timeout});
  ReplyPoppedElements(call.reply, popped);
  return absl::OkStatus();
}

absl::Status Move(Call& call, ListEnd from, ListEnd to) {
  SCORIA_ASSIGN_OR_RETURN(const milliseconds timeout, ParseTimeout(call, call.words.back()));
  SCORIA_ASSIGN_OR_RETURN(const auto moved,
                          call.As<Lists>().LMove(call.words[1], call.words[2], from, to));
  // Where it cannot block its reply is a null string, though a time-out gives a null array.
  if (!moved) call.wait = Wait{call.words.subspan(1, 1), KeyType::kList, timeout};
  call.reply.BulkOrNull(moved);
  return absl::OkStatus();
}

absl::Status BLMove(Call& call) {
  call.args.Take(2);
  const ListEnd from = TakeListEnd(call.args);
  const ListEnd to = TakeListEnd(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.status());
  return Move(call, from, to);
}

absl::Status BRPopLPush(Call& call) { return Move(call, kRight, kLeft); }

template <ZEnd kEnd>
absl::Status PopMember(Call& call) {
  const Names keys = call.args.Take(call.args.left() - 1);
  SCORIA_ASSIGN_OR_RETURN(const milliseconds timeout, ParseTimeout(call, call.words.back()));
  SCORIA_ASSIGN_OR_RETURN(const auto popped, call.As<SortedSets>().ZMPop(keys, kEnd));
  if (!popped) return call.Block({keys, KeyType::kSortedSet, timeout});
  call.reply.Array(3);
  call.reply.Bulk(popped->key);
  call.reply.Bulk(popped->members.front().member);
  call.reply.Double(popped->members.front().score);
  return absl::OkStatus();
}

absl::Status PopMembers(Call& call) {
  const std::string_view seconds = call.args.Bytes();
  const ZMPopRequest pop = TakeZMPop(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const milliseconds timeout, ParseTimeout(call, seconds));
  SCORIA_ASSIGN_OR_RETURN(const auto popped,
                          call.As<SortedSets>().ZMPop(pop.keys, pop.end, pop.count));
  if (!popped) return call.Block({pop.keys, KeyType::kSortedSet, timeout});
  ReplyZMPop(call.reply, popped);
  return absl::OkStatus();
}

constexpr uint32_t kPop = kWrite | kBlocking;
constexpr KeySpec kKeysThenTimeout{.first = 1, .last = -2};

// clang-format off
constexpr CommandSpec kListCommands[] = {
    {"blpop", -3, kPop, kKeysThenTimeout, PopElement<kLeft>, "key [key ...] timeout",
     "Takes the first element of the first list that exists, waiting for one.", "O(keys)"},
    {"brpop", -3, kPop, kKeysThenTimeout, PopElement<kRight>, "key [key ...] timeout",
     "Takes the last element of the first list that exists, waiting for one.", "O(keys)"},
    {"blmpop", -5, kPop, {.count_at = 2}, PopElements,
     "timeout numkeys key [key ...] LEFT | RIGHT [COUNT count]", "LMPOP, waiting for a list.",
     "O(keys + count)"},
    {"blmove", 6, kPop | kMoves, kFirstTwoKeys, BLMove,
     "source destination LEFT | RIGHT LEFT | RIGHT timeout", "LMOVE, waiting for the source."},
    {"brpoplpush", 4, kPop | kMoves, kFirstTwoKeys, BRPopLPush, "source destination timeout",
     "RPOPLPUSH, waiting for the source."},
};

constexpr CommandSpec kSortedSetCommands[] = {
    {"bzpopmin", -3, kPop | kFast, kKeysThenTimeout, PopMember<ZEnd::kMin>, "key [key ...] timeout",
     "Takes the lowest member of the first sorted set that exists, waiting for one.", "O(keys + log n)"},
    {"bzpopmax", -3, kPop | kFast, kKeysThenTimeout, PopMember<ZEnd::kMax>, "key [key ...] timeout",
     "Takes the highest member of the first sorted set that exists, waiting for one.", "O(keys + log n)"},
    {"bzmpop", -5, kPop, {.count_at = 2}, PopMembers,
     "timeout numkeys key [key ...] MIN | MAX [COUNT count]", "ZMPOP, waiting for a sorted set.",
     "O(keys + count log n)"},
};
// clang-format on

}  // namespace

CommandGroup BlockingListCommands() { return {"list", kListCommands}; }

CommandGroup BlockingSortedSetCommands() { return {"sorted-set", kSortedSetCommands}; }

}  // namespace scoria::commands
