#include "server/access/denial_log.h"

#include <algorithm>

#include "server/clock.h"
#include "server/fields.h"

namespace scoria::server {
namespace {

// A repeat is counted with one of this many recent entries, if that is less than a minute old.
constexpr size_t kRecentEntries = 10;
constexpr int64_t kRepeatMillis = 60'000;
constexpr size_t kMaxTextBytes = 1024;

}  // namespace

void DenialLog::Add(Event event, std::string client, size_t max_entries) {
  for (std::string* text : {&event.object, &event.user}) *text = text->substr(0, kMaxTextBytes);
  const int64_t now = UnixMicros() / 1000;
  const std::lock_guard lock(mutex_);
  const auto end = entries_.begin() + std::min<int64_t>(std::ssize(entries_), kRecentEntries);
  const auto earlier = std::find_if(entries_.begin(), end, [&](const Entry& entry) {
    return entry.event == event && now - entry.updated_ms < kRepeatMillis;
  });
  if (earlier == end) {
    entries_.push_front(
        {.event = std::move(event), .count = 0, .id = next_id_++, .created_ms = now});
  } else {
    std::rotate(entries_.begin(), earlier, earlier + 1);
  }
  Entry& entry = entries_.front();
  entry.client = std::move(client);
  entry.updated_ms = now;
  ++entry.count;
  if (entries_.size() > max_entries) entries_.resize(max_entries);
}

void DenialLog::Clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

void DenialLog::WriteTo(resp::Reply& reply, size_t count) const {
  const int64_t now = UnixMicros() / 1000;
  const std::lock_guard lock(mutex_);
  count = std::min(count, entries_.size());
  reply.Array(count);
  for (size_t index = 0; index < count; ++index) {
    const Entry& entry = entries_[index];
    Fields fields(reply);
    fields["count"].Integer(entry.count);
    fields["reason"].Bulk(entry.event.reason);
    fields["context"].Bulk(entry.event.context);
    fields["object"].Bulk(entry.event.object);
    fields["username"].Bulk(entry.event.user);
    fields["age-seconds"].Double(static_cast<double>(now - entry.updated_ms) / 1000);
    fields["client-info"].Bulk(entry.client);
    fields["entry-id"].Integer(entry.id);
    fields["timestamp-created"].Integer(entry.created_ms);
    fields["timestamp-last-updated"].Integer(entry.updated_ms);
    fields.Close();
  }
}

}  // namespace scoria::server
