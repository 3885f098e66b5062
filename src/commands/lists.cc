#include "scoria/lists.h"

#include "commands/call.h"
#include "commands/list_arguments.h"

namespace scoria::commands {
namespace {

using enum ListEnd;

// A count or rank whose sign gives the direction, so that it has to be negatable.
int64_t TakeDirected(Args& args) { return args.Int64In(-INT64_MAX, INT64_MAX); }

template <auto kPush>
absl::Status Push(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.Integer((call.As<Lists>().*kPush)(key, call.args.Rest()));
}

template <ListEnd kEnd>
absl::Status Pop(Call& call) {
  const std::string_view key = call.args.Bytes();
  if (call.args.left() > 1) return errors::WrongArity();
  const bool counted = !call.args.done();
  const uint64_t count = counted ? call.args.Count() : 1;
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  const Reply::Mark start = call.reply.mark();
  uint64_t popped = 0;
  const auto reply_with = [&](std::string_view element) {
    call.reply.Bulk(element);
    ++popped;
    return true;
  };
  SCORIA_ASSIGN_OR_RETURN(const bool found,
                          call.As<Lists>().LPopEach(key, kEnd, count, reply_with));
  if (!found) {
    counted ? call.reply.NullArray() : call.reply.Null();
  } else if (counted) {
    call.reply.CloseArray(start, popped);
  }
  return absl::OkStatus();
}

absl::Status LMPop(Call& call) {
  const ListMultiPop pop = TakeListMultiPop(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const auto popped, call.As<Lists>().LMPop(pop.keys, pop.end, pop.count));
  ReplyPoppedElements(call.reply, popped);
  return absl::OkStatus();
}

absl::Status LMove(Call& call) {
  const Names keys = call.args.Take(2);
  const ListEnd from = TakeListEnd(call.args);
  const ListEnd to = TakeListEnd(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Bulk(call.As<Lists>().LMove(keys[0], keys[1], from, to));
}

absl::Status RPopLPush(Call& call) {
  return call.Bulk(call.As<Lists>().LMove(call.words[1], call.words[2], kRight, kLeft));
}

absl::Status LLen(Call& call) { return call.Integer(call.As<Lists>().LLen(call.args.Bytes())); }

absl::Status LIndex(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t index = call.args.Int64();
  // Redis looks at the key before it judges the index.
  SCORIA_ASSIGN_OR_RETURN(const auto element, call.As<Lists>().LIndex(key, index));
  if (element) SCORIA_RETURN_IF_ERROR(call.args.status());
  call.reply.BulkOrNull(element);
  return absl::OkStatus();
}

absl::Status LSet(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t index = call.args.Int64();
  if (!call.args.status().ok()) {
    // Redis looks at the key before it judges the index.
    SCORIA_ASSIGN_OR_RETURN(const uint64_t size, call.As<Lists>().LLen(key));
    return size == 0 ? errors::NoSuchKey() : call.args.status();
  }
  return call.Ok(call.As<Lists>().LSet(key, index, call.args.Bytes()));
}

absl::Status LRange(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t first = call.args.Int64();
  const int64_t last = call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.BulkArray(
      [&](Visitor visit) { return call.As<Lists>().LRangeEach(key, first, last, visit); });
}

absl::Status LTrim(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t first = call.args.Int64();
  const int64_t last = call.args.Int64();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Ok(call.As<Lists>().LTrim(key, first, last));
}

absl::Status LPos(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const std::string_view element = args.Bytes();
  LPosOptions options;
  bool counted = false;
  while (args.left() >= 2) {
    if (args.Flag("RANK")) {
      options.rank = TakeDirected(args);
      if (options.rank == 0) {
        args.Fail(errors::Invalid(
            "RANK can't be zero: use 1 to start from the first match, 2 from the second ... or "
            "use negative to start from the end of the list"));
      }
    } else if (args.Flag("COUNT")) {
      options.count = args.Count("COUNT can't be negative");
      counted = true;
    } else if (args.Flag("MAXLEN")) {
      options.max_compared = args.Count("MAXLEN can't be negative");
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  SCORIA_ASSIGN_OR_RETURN(const auto indexes, call.As<Lists>().LPos(key, element, options));
  if (counted) {
    call.reply.Array(indexes.size());
  } else if (indexes.empty()) {
    call.reply.Null();
  }
  for (const uint64_t index : indexes) call.reply.Count(index);
  return absl::OkStatus();
}

absl::Status LInsert(Call& call) {
  const std::string_view key = call.args.Bytes();
  const bool before = call.args.Flag("BEFORE");
  if (!before && !call.args.Flag("AFTER")) return errors::Syntax();
  const InsertSide side = before ? InsertSide::kBefore : InsertSide::kAfter;
  SCORIA_ASSIGN_OR_RETURN(const std::optional<uint64_t> size,
                          call.As<Lists>().LInsert(key, side, call.words[3], call.words[4]));
  size ? call.reply.Count(*size) : call.reply.Integer(-1);
  return absl::OkStatus();
}

absl::Status LRem(Call& call) {
  const std::string_view key = call.args.Bytes();
  const int64_t count = TakeDirected(call.args);
  const std::string_view element = call.args.Bytes();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Integer(call.As<Lists>().LRem(key, count, element));
}

constexpr uint32_t kPushes = kWrite | kBlind | kFast;

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"lpush", -3, kPushes, kFirstKey, Push<&Lists::LPush>, "key element [element ...]",
     "Adds to the left end of a list.", "O(elements added)"},
    {"rpush", -3, kPushes, kFirstKey, Push<&Lists::RPush>, "key element [element ...]",
     "Adds to the right end of a list.", "O(elements added)"},
    {"lpushx", -3, kPushes, kFirstKey, Push<&Lists::LPushX>, "key element [element ...]",
     "Adds to the left end of a list that exists.", "O(elements added)"},
    {"rpushx", -3, kPushes, kFirstKey, Push<&Lists::RPushX>, "key element [element ...]",
     "Adds to the right end of a list that exists.", "O(elements added)"},
    {"lpop", -2, kWrite | kFast, kFirstKey, Pop<kLeft>, "key [count]",
     "Takes from the left end of a list.", "O(elements taken)"},
    {"rpop", -2, kWrite | kFast, kFirstKey, Pop<kRight>, "key [count]",
     "Takes from the right end of a list.", "O(elements taken)"},
    {"lmpop", -4, kWrite, {.count_at = 1}, LMPop,
     "numkeys key [key ...] LEFT | RIGHT [COUNT count]",
     "Takes from the first of several lists that exists.", "O(keys + elements taken)"},
    {"lmove", 5, kWrite | kMoves, kFirstTwoKeys, LMove,
     "source destination LEFT | RIGHT LEFT | RIGHT",
     "Moves an element from an end of one list to an end of another."},
    {"rpoplpush", 3, kWrite | kMoves, kFirstTwoKeys, RPopLPush, "source destination",
     "LMOVE from the right to the left."},
    {"llen", 2, kRead | kFast | kGlances, kFirstKey, LLen, "key", "Gets the length of a list."},
    {"lindex", 3, kRead, kFirstKey, LIndex, "key index", "Gets the element at an index."},
    {"lset", 4, kWrite | kBlind, kFirstKey, LSet, "key index element",
     "Replaces the element at an index.", "O(1)",
     "An index beyond 32 bits is out of range, where Redis may wrap it around."},
    {"lrange", 4, kRead, kFirstKey, LRange, "key first last", "Gets part of a list.",
     "O(elements returned)"},
    {"ltrim", 4, kWrite | kBlind, kFirstKey, LTrim, "key first last", "Keeps only part of a list.",
     "O(the fewer of the elements removed and kept)",
     "If it removes nothing, it sends no event and does not trip WATCH."},
    {"lpos", -3, kRead, kFirstKey, LPos, "key element [RANK rank] [COUNT matches] [MAXLEN compared]",
     "Finds the indexes of an element.", "O(elements compared)"},
    {"linsert", 5, kWrite | kBlind, kFirstKey, LInsert, "key BEFORE | AFTER pivot element",
     "Adds an element beside another.", "The search, then moves the shorter side"},
    {"lrem", 4, kWrite | kBlind, kFirstKey, LRem, "key count element",
     "Removes elements by value.", "The search, then moves the shorter side"},
};
// clang-format on

}  // namespace

CommandGroup ListCommands() { return {"list", kCommands}; }

}  // namespace scoria::commands
