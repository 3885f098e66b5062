#include "commands/members.h"

#include "commands/options.h"
#include "util/text.h"

namespace scoria::commands {

absl::StatusOr<MemberScan> TakeMemberScan(
    Args& args, bool has_values,
    absl::FunctionRef<absl::StatusOr<uint64_t>(std::string_view)> size) {
  MemberScan scan{.key = args.Bytes(), .cursor = TakeCursor(args)};
  SCORIA_RETURN_IF_ERROR(args.status());
  while (!args.done()) {
    if (args.Flag("NOVALUES")) {
      scan.no_values = true;
      if (!has_values) args.Fail(errors::Invalid("NOVALUES option can only be used in HSCAN"));
    } else if (!TakeScanOption(args, scan.options)) {
      args.FailSyntax();
    }
  }
  if (args.status().ok()) return scan;
  SCORIA_ASSIGN_OR_RETURN(const uint64_t members, size(scan.key));
  if (members > 0) return args.status();
  return MemberScan{scan.key};
}

void StartPage(Reply& reply, uint64_t cursor) {
  reply.Array(2);
  reply.Bulk(Cat(cursor));
}

int64_t TakeDrawCount(Args& args) { return args.Int64In(-INT64_MAX, INT64_MAX); }

}  // namespace scoria::commands
