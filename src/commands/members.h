#pragma once

#include "commands/call.h"

// What the commands of hashes and sets parse and reply alike.
namespace scoria::commands {

// The arguments of HSCAN or SSCAN.
struct MemberScan {
  std::string_view key;
  uint64_t cursor = 0;
  ScanOptions options = {};
  bool no_values = false;
};

// `size` gives a key's size or its type error, because Redis looks at the options only if the key
// is there. The scan of a missing key has default options.
absl::StatusOr<MemberScan> TakeMemberScan(
    Args& args, bool has_values,
    absl::FunctionRef<absl::StatusOr<uint64_t>(std::string_view)> size);
// The array of the page's items follows.
void StartPage(Reply& reply, uint64_t cursor);

// The count of HRANDFIELD or SRANDMEMBER.
int64_t TakeDrawCount(Args& args);

}  // namespace scoria::commands
