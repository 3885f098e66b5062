#include "server/stats/mean_ttl.h"

#include "store/cursor.h"
#include "store/record.h"

namespace scoria::server {
namespace {

using store::ExpiryEntry;
using store::Family;

constexpr uint64_t kSampleRows = 1000;

// Zero if the row under `rows` gives no key a deadline.
store::Millis DeadlineAt(const store::Cursor& rows, Family family) {
  if (family == Family::kKeys) return store::DecodeRecord(rows.value()).header.deadline;
  const ExpiryEntry entry = ExpiryEntry::Decode(rows.suffix());
  return entry.due == ExpiryEntry::Due::kKey ? entry.when : 0;
}

}  // namespace

int64_t MeanTtl(store::Edit& edit, int db, uint64_t expiring) {
  // The index is in the order of deadlines, so a part of it would be no sample.
  const Family family = expiring <= kSampleRows ? Family::kExpiry : Family::kKeys;
  long double sum = 0;
  uint64_t met = 0;
  store::Cursor rows(edit, {family, edit.KeyspaceOf(db)});
  for (uint64_t read = 0; read < kSampleRows && met < expiring && rows.Next(); ++read) {
    const store::Millis deadline = DeadlineAt(rows, family);
    if (deadline <= edit.now()) continue;
    sum += deadline - edit.now();
    ++met;
  }
  return met == 0 ? 0 : static_cast<int64_t>(sum / met);
}

}  // namespace scoria::server
