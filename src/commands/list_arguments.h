#pragma once

#include "commands/args.h"
#include "resp/reply.h"
#include "scoria/lists.h"

// What the list commands share with their blocking forms.
namespace scoria::commands {

// Takes LEFT or RIGHT.
inline ListEnd TakeListEnd(Args& args) {
  if (args.Flag("LEFT")) return ListEnd::kLeft;
  if (!args.Flag("RIGHT")) args.FailSyntax();
  return ListEnd::kRight;
}

struct ListMultiPop {
  Names keys;
  ListEnd end = ListEnd::kLeft;
  uint64_t count = 1;
};

// Takes "numkeys key [key ...] LEFT|RIGHT [COUNT count]".
inline ListMultiPop TakeListMultiPop(Args& args) {
  ListMultiPop pop;
  pop.keys = args.Take(args.Int64In(1, INT64_MAX, "numkeys should be greater than 0"));
  pop.end = TakeListEnd(args);
  if (args.Flag("COUNT")) {
    if (args.done()) args.FailSyntax();
    pop.count = args.Int64In(1, INT64_MAX, "count should be greater than 0");
  }
  return pop;
}

// Replies as LMPOP does.
inline void ReplyPoppedElements(resp::Reply& reply, const std::optional<PoppedElements>& popped) {
  if (!popped) return reply.NullArray();
  reply.Array(2);
  reply.Bulk(popped->key);
  reply.BulkArray(popped->elements);
}

}  // namespace scoria::commands
