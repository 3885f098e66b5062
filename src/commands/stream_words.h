#pragma once

#include "commands/call.h"
#include "scoria/streams.h"

// Arguments and replies that several stream commands spell the same way.
namespace scoria::commands {

using IdList = absl::InlinedVector<StreamId, 8>;

// "ms-seq", or "ms" with `missing_seq`.
std::optional<StreamId> ParseId(std::string_view word, uint64_t missing_seq = 0);
// Each fails `args` if the word is no id. A bound may also be "-" or "+", and an edge of an
// interval may also be excluded with "(".
StreamId ToId(Args& args, std::string_view word);
StreamId ToBound(Args& args, std::string_view word, uint64_t missing_seq = 0);
StreamId ToIntervalStart(Args& args, std::string_view word);
StreamId ToIntervalEnd(Args& args, std::string_view word);
IdList ToIds(Args& args, Names words);

// Takes KEEPREF, DELREF or ACKED if one is next and `refs` is not yet set.
bool TakeRefs(Args& args, std::optional<StreamRefs>& refs);

// Redis looks at the key and group before some arguments, so their faults are reported first.
// Each returns the first such fault, or else `error`.
absl::Status AfterKeyType(const Call& call, std::string_view key, absl::Status error);
absl::Status AfterGroup(const Call& call, std::string_view key, std::string_view group,
                        absl::Status if_missing, absl::Status error);

void ReplyId(Reply& reply, StreamId id);
// `with_delivery` adds the idle time and the count of deliveries.
void ReplyEntry(Reply& reply, const StreamEntryView& entry, bool with_delivery = false);
absl::Status ReplyRange(const Call& call, std::string_view key, const StreamRange& range);
// Replies with an array, whose items `write` supplies.
absl::Status ReplyPending(const Call& call, std::string_view key, std::string_view group,
                          const PendingFilter& filter,
                          absl::FunctionRef<void(const PendingEntryView&)> write);

}  // namespace scoria::commands
