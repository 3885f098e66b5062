#include "scoria/sets.h"

#include "commands/members.h"

namespace scoria::commands {
namespace {

// Replies with a set of all that `each` gives to the visitor that it is handed.
absl::Status ReplySet(Reply& reply, absl::FunctionRef<absl::Status(Visitor)> each) {
  const Reply::Mark start = reply.mark();
  uint64_t members = 0;
  SCORIA_RETURN_IF_ERROR(each([&](std::string_view member) {
    reply.Bulk(member);
    ++members;
    return true;
  }));
  reply.CloseSet(start, members);
  return absl::OkStatus();
}

// The commands that take one key, then members or more keys, and reply with a count.
template <auto kMethod>
absl::Status Counting(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.Integer((call.As<Sets>().*kMethod)(key, call.args.Rest()));
}

absl::Status SMove(Call& call) {
  const Names words = call.args.Rest();
  return call.Integer(call.As<Sets>().SMove(words[0], words[1], words[2]));
}

absl::Status SCard(Call& call) { return call.Integer(call.As<Sets>().SCard(call.args.Bytes())); }

absl::Status SIsMember(Call& call) {
  const std::string_view key = call.args.Bytes();
  return call.Integer(call.As<Sets>().SIsMember(key, call.args.Bytes()));
}

absl::Status SMIsMember(Call& call) {
  const std::string_view key = call.args.Bytes();
  SCORIA_ASSIGN_OR_RETURN(const std::vector<bool> found,
                          call.As<Sets>().SMIsMember(key, call.args.Rest()));
  call.reply.Array(found.size());
  for (const bool is_member : found) call.reply.Integer(is_member ? 1 : 0);
  return absl::OkStatus();
}

absl::Status SMembers(Call& call) {
  return ReplySet(call.reply, [&](Visitor visit) {
    return call.As<Sets>().SMembersEach(call.args.Bytes(), visit);
  });
}

absl::Status SScan(Call& call) {
  auto sets = call.As<Sets>();
  SCORIA_ASSIGN_OR_RETURN(const MemberScan scan,
                          TakeMemberScan(call.args, /*has_values=*/false,
                                         [&](std::string_view key) { return sets.SCard(key); }));
  SCORIA_ASSIGN_OR_RETURN(const SetPage page, sets.SScan(scan.key, scan.cursor, scan.options));
  StartPage(call.reply, page.cursor);
  call.reply.BulkArray(page.members);
  return absl::OkStatus();
}

absl::Status SRandMember(Call& call) {
  const std::string_view key = call.args.Bytes();
  if (call.args.done()) return call.Bulk(call.As<Sets>().SRandMember(key));
  if (call.args.left() > 1) return errors::Syntax();
  const int64_t count = TakeDrawCount(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.BulkArray(
      [&](Visitor visit) { return call.As<Sets>().SRandMemberEach(key, count, visit); });
}

absl::Status SPop(Call& call) {
  const std::string_view key = call.args.Bytes();
  if (call.args.done()) return call.Bulk(call.As<Sets>().SPop(key));
  if (call.args.left() > 1) return errors::Syntax();
  const uint64_t count = call.args.Count();
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return ReplySet(call.reply, [&](Visitor visit) {
    return call.As<Sets>().SPopInto(key, count, [&](std::string_view member) { visit(member); });
  });
}

// SINTER, SUNION and SDIFF.
template <auto kEach>
absl::Status Combine(Call& call) {
  return ReplySet(call.reply,
                  [&](Visitor visit) { return (call.As<Sets>().*kEach)(call.args.Rest(), visit); });
}

absl::Status SInterCard(Call& call) {
  Args& args = call.args;
  const uint64_t count =
      args.Int64In(1, std::numeric_limits<int64_t>::max(), "numkeys should be greater than 0");
  if (count > args.left()) {
    args.Fail(errors::Invalid("Number of keys can't be greater than number of args"));
  }
  const Names keys = args.Take(count);
  uint64_t limit = 0;
  while (args.Flag("LIMIT")) limit = args.Count("LIMIT can't be negative");
  SCORIA_RETURN_IF_ERROR(args.Finish());
  return call.Integer(call.As<Sets>().SInterCard(keys, limit));
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"sadd", -3, kWrite | kBlind | kFast, kFirstKey, Counting<&Sets::SAdd>,
     "key member [member ...]", "Adds members to a set.", "O(members given)"},
    {"srem", -3, kWrite | kBlind | kFast, kFirstKey, Counting<&Sets::SRem>,
     "key member [member ...]", "Removes members from a set.", "O(members given), amortized"},
    {"smove", 4, kWrite | kFast | kMoves, kFirstTwoKeys, SMove, "source destination member",
     "Moves a member to another set.", "O(1), amortized"},
    {"scard", 2, kRead | kFast | kGlances, kFirstKey, SCard, "key", "Counts the members of a set."},
    {"sismember", 3, kRead | kFast | kGlances, kFirstKey, SIsMember, "key member",
     "Tells whether a set has a member."},
    {"smismember", -3, kRead | kFast, kFirstKey, SMIsMember, "key member [member ...]",
     "Tells which of several members a set has.", "O(members given)"},
    {"smembers", 2, kRead, kFirstKey, SMembers, "key", "Lists a set.", "O(size)"},
    {"sscan", -3, kRead, kFirstKey, SScan, "key cursor [MATCH pattern] [COUNT count]",
     "Lists a set in pages.", "O(count)"},
    {"srandmember", -2, kRead, kFirstKey, SRandMember, "key [count]",
     "Draws members at random; with a negative count they may repeat.",
     "A few seeks per member, or one pass for many", "A count below -10,000,000 is refused."},
    {"spop", -2, kWrite | kFast, kFirstKey, SPop, "key [count]", "Removes members at random.",
     "A few seeks per member, or one pass for many"},
    {"sinter", -2, kRead, kAllKeys, Combine<&Sets::SInterEach>, "key [key ...]",
     "Lists the members that all the sets have.", "O(smallest set x keys)"},
    {"sintercard", -3, kRead, {.count_at = 1}, SInterCard, "numkeys key [key ...] [LIMIT limit]",
     "Counts the members that all the sets have.", "O(smallest set x keys)"},
    {"sinterstore", -3, kWrite | kStore | kBlind, kAllKeys, Counting<&Sets::SInterStore>,
     "destination key [key ...]", "Stores the result of SINTER.", "O(smallest set x keys)"},
    {"sunion", -2, kRead, kAllKeys, Combine<&Sets::SUnionEach>, "key [key ...]",
     "Lists the members that any of the sets has.", "O(all members)"},
    {"sunionstore", -3, kWrite | kStore | kBlind, kAllKeys, Counting<&Sets::SUnionStore>,
     "destination key [key ...]", "Stores the result of SUNION.", "O(all members)"},
    {"sdiff", -2, kRead, kAllKeys, Combine<&Sets::SDiffEach>, "key [key ...]",
     "Lists the members that only the first set has.", "O(first set x keys)"},
    {"sdiffstore", -3, kWrite | kStore | kBlind, kAllKeys, Counting<&Sets::SDiffStore>,
     "destination key [key ...]", "Stores the result of SDIFF.", "O(first set x keys)"},
};
// clang-format on

}  // namespace

CommandGroup SetCommands() { return {"set", kCommands}; }

}  // namespace scoria::commands
