#pragma once

#include "commands/call.h"

// The handlers that the table in streams.cc names.
namespace scoria::commands::streams {

// stream_entries.cc
absl::Status XAdd(Call& call);
absl::Status XTrim(Call& call);
absl::Status XLen(Call& call);
absl::Status XRange(Call& call);
absl::Status XRevRange(Call& call);
absl::Status XDel(Call& call);
absl::Status XDelEx(Call& call);
absl::Status XAckDel(Call& call);
absl::Status XSetId(Call& call);
absl::Status RefuseIdempotence(Call& call);

// stream_reads.cc
absl::Status XRead(Call& call);
absl::Status XReadGroup(Call& call);
bool FindReadKeys(Names words, KeyList& keys);

// stream_pending.cc
absl::Status XAck(Call& call);
absl::Status XNack(Call& call);
absl::Status XClaim(Call& call);
absl::Status XAutoClaim(Call& call);
absl::Status XPending(Call& call);

// stream_groups.cc
absl::Status XGroupCreate(Call& call);
absl::Status XGroupSetId(Call& call);
absl::Status XGroupDestroy(Call& call);
absl::Status XGroupCreateConsumer(Call& call);
absl::Status XGroupDelConsumer(Call& call);

// stream_info.cc
absl::Status XInfoStream(Call& call);
absl::Status XInfoGroups(Call& call);
absl::Status XInfoConsumers(Call& call);

}  // namespace scoria::commands::streams
