#pragma once

#include "commands/args.h"
#include "resp/reply.h"
#include "scoria/sorted_sets.h"

// What ZMPOP shares with its blocking form.
namespace scoria::commands {

struct ZMPopRequest {
  Names keys;
  ZEnd end = ZEnd::kMin;
  uint64_t count = 1;
};

// Takes `numkeys key [key ...] MIN | MAX [COUNT count]`. Call Finish() next.
ZMPopRequest TakeZMPop(Args& args);
void ReplyZMPop(resp::Reply& reply, const std::optional<ZPopped>& popped);

}  // namespace scoria::commands
