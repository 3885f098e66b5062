#include "commands/sorted_set_pop.h"

namespace scoria::commands {

ZMPopRequest TakeZMPop(Args& args) {
  ZMPopRequest request;
  request.keys = args.Take(args.Int64In(1, INT64_MAX, "numkeys should be greater than 0"));
  if (args.Flag("MAX")) {
    request.end = ZEnd::kMax;
  } else if (!args.Flag("MIN")) {
    args.FailSyntax();
  }
  if (args.left() >= 2 && args.Flag("COUNT")) {
    request.count = args.Int64In(1, INT64_MAX, "count should be greater than 0");
  }
  return request;
}

void ReplyZMPop(resp::Reply& reply, const std::optional<ZPopped>& popped) {
  if (!popped) {
    reply.NullArray();
    return;
  }
  reply.Array(2);
  reply.Bulk(popped->key);
  reply.Array(popped->members.size());
  for (const auto& [member, score] : popped->members) {
    reply.Array(2);
    reply.Bulk(member);
    reply.Double(score);
  }
}

}  // namespace scoria::commands
