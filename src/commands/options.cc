#include "commands/options.h"

#include "types/databases.h"
#include "types/errors.h"
#include "util/numbers.h"

namespace scoria::commands {

using std::chrono::milliseconds;

bool InSeconds(TimeUnit unit) {
  return unit == TimeUnit::kSeconds || unit == TimeUnit::kUnixSeconds;
}

bool IsRelative(TimeUnit unit) { return unit == TimeUnit::kSeconds || unit == TimeUnit::kMillis; }

std::optional<TimeUnit> TakeTimeUnit(Args& args) {
  if (args.Flag("EX")) return TimeUnit::kSeconds;
  if (args.Flag("PX")) return TimeUnit::kMillis;
  if (args.Flag("EXAT")) return TimeUnit::kUnixSeconds;
  if (args.Flag("PXAT")) return TimeUnit::kUnixMillis;
  return std::nullopt;
}

milliseconds ToMillis(Args& args, int64_t amount, TimeUnit unit) {
  if (InSeconds(unit) && __builtin_mul_overflow(amount, 1000, &amount)) {
    args.Fail(errors::InvalidExpireTime());
  }
  return milliseconds(amount);
}

Expiry TakeExpiry(Args& args, TimeUnit unit) {
  const int64_t amount = args.Int64();
  if (amount <= 0) args.Fail(errors::InvalidExpireTime());
  const milliseconds time = ToMillis(args, amount, unit);
  return IsRelative(unit) ? Expiry(time) : Expiry(Deadline(time));
}

void ReplyLifetime(resp::Reply& reply, const std::optional<Lifetime>& lifetime, TimeUnit unit) {
  if (!lifetime || !lifetime->deadline) {
    reply.Integer(lifetime ? -1 : -2);
    return;
  }
  const int64_t millis =
      (IsRelative(unit) ? lifetime->left : lifetime->deadline->time_since_epoch()).count();
  reply.Integer(InSeconds(unit) ? millis / 1000 + (millis % 1000 >= 500 ? 1 : 0) : millis);
}

std::chrono::milliseconds TakeTimeout(Args& args) {
  // Redis refuses a time-out that overflows when added to the present.
  constexpr auto kLongest = std::chrono::milliseconds::max() - std::chrono::years(100);
  const std::chrono::milliseconds timeout(args.Int64("timeout is not an integer or out of range"));
  if (timeout.count() < 0) args.Fail(errors::Invalid("timeout is negative"));
  if (timeout > kLongest) args.Fail(errors::Invalid("timeout is out of range"));
  return timeout;
}

int TakeDatabase(Args& args) {
  const int db = args.Int32();
  if (absl::Status status = CheckDatabase(db); !status.ok()) args.Fail(std::move(status));
  return db;
}

uint64_t TakeCursor(Args& args) {
  std::string_view text = args.Bytes();
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<uint64_t> cursor = ParseUint64(text);
  if (!cursor) args.Fail(errors::Invalid("invalid cursor"));
  return cursor.value_or(0);
}

bool TakeScanOption(Args& args, ScanOptions& options) {
  if (args.Flag("MATCH")) {
    options.match = args.Bytes();
  } else if (args.Flag("COUNT")) {
    const int64_t count = args.Int64();
    if (count < 1) args.FailSyntax();
    options.count = count;
  } else {
    return false;
  }
  return true;
}

}  // namespace scoria::commands
