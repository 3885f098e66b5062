#pragma once

#include "commands/args.h"
#include "scoria/sorted_sets.h"

// The options that ZADD and GEOADD share.
namespace scoria::commands {

// Args::Flag() that also sets `seen` if it takes the keyword.
inline bool TakeFlag(Args& args, std::string_view keyword, bool& seen) {
  const bool taken = args.Flag(keyword);
  seen |= taken;
  return taken;
}

struct AddFlags {
  bool nx = false;
  bool xx = false;
  bool ch = false;

  // Takes one of the three, if it is next.
  bool Take(Args& args) {
    return TakeFlag(args, "NX", nx) || TakeFlag(args, "XX", xx) || TakeFlag(args, "CH", ch);
  }
  When when() const {
    if (nx) return When::kIfAbsent;
    return xx ? When::kIfPresent : When::kAlways;
  }
  // The command's reply.
  uint64_t Counted(ZAddResult result) const { return result.added + (ch ? result.updated : 0); }
};

}  // namespace scoria::commands
