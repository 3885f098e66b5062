#pragma once

#include "absl/types/span.h"
#include "resp/request_parser.h"
#include "types/context.h"

namespace scoria::commands {

// Starts fetching the rows that a run of pipelined commands is likely to read, so that the waits
// for them overlap: for memory, and with `from_disk` for the disk too. It takes no key lock, does
// not wait, and may guess wrongly.
void PrefetchRun(const Context& context, absl::Span<const resp::Glimpse> run, bool from_disk);

}  // namespace scoria::commands
