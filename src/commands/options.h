#pragma once

#include "commands/args.h"
#include "resp/reply.h"

// Arguments and replies that several families of commands spell the same way.
namespace scoria::commands {

enum class TimeUnit { kSeconds, kMillis, kUnixSeconds, kUnixMillis };
bool InSeconds(TimeUnit unit);
bool IsRelative(TimeUnit unit);

// Takes EX, PX, EXAT or PXAT if one is next.
std::optional<TimeUnit> TakeTimeUnit(Args& args);

// Converts to milliseconds. Fails `args` with "invalid expire time" on overflow.
std::chrono::milliseconds ToMillis(Args& args, int64_t amount, TimeUnit unit);
// Takes a positive time, as SET does.
Expiry TakeExpiry(Args& args, TimeUnit unit);

// Replies as the TTL family does: -2 for what is missing, and -1 for no deadline.
void ReplyLifetime(resp::Reply& reply, const std::optional<Lifetime>& lifetime, TimeUnit unit);

// Takes a time-out in whole milliseconds.
std::chrono::milliseconds TakeTimeout(Args& args);

// Takes the number of a database that exists.
int TakeDatabase(Args& args);

uint64_t TakeCursor(Args& args);
// Takes MATCH or COUNT, with its argument, if one is next.
bool TakeScanOption(Args& args, ScanOptions& options);

}  // namespace scoria::commands
