#include "server/stats/slow_log.h"

#include <algorithm>

#include "server/access/secrets.h"
#include "server/clock.h"
#include "util/text.h"

namespace scoria::server {
namespace {

constexpr size_t kMaxWords = 32;
constexpr size_t kMaxWordBytes = 128;
constexpr size_t kMaxSpikes = 160;

std::string Shorten(std::string_view word) {
  if (word.size() <= kMaxWordBytes) return std::string(word);
  return Cat(word.substr(0, kMaxWordBytes), "... (", word.size() - kMaxWordBytes, " more bytes)");
}

}  // namespace

void SlowLog::Add(Entry entry, const commands::CommandSpec& spec, Names words, size_t max_entries) {
  const size_t shown = words.size() <= kMaxWords ? words.size() : kMaxWords - 1;
  for (size_t at = 0; at < shown; ++at) entry.words.push_back(Shorten(ShownWord(spec, words, at)));
  if (shown < words.size()) {
    entry.words.push_back(Cat("... (", words.size() - shown, " more arguments)"));
  }
  entry.unix_seconds = UnixSeconds();
  const std::lock_guard lock(mutex_);
  entry.id = next_id_++;
  entries_.push_front(std::move(entry));
  if (entries_.size() > max_entries) entries_.resize(max_entries);
}

std::vector<SlowLog::Entry> SlowLog::Latest(size_t count) const {
  const std::lock_guard lock(mutex_);
  return {entries_.begin(),
          entries_.begin() + static_cast<ptrdiff_t>(std::min(count, entries_.size()))};
}

size_t SlowLog::size() const {
  const std::lock_guard lock(mutex_);
  return entries_.size();
}

void SlowLog::Clear() {
  const std::lock_guard lock(mutex_);
  entries_.clear();
}

void LatencyLog::Add(std::string_view event, int64_t millis) {
  const int64_t now = UnixSeconds();
  const std::lock_guard lock(mutex_);
  History& history = events_[std::string(event)];
  if (history.spikes.empty() || history.spikes.back().unix_seconds != now) {
    history.spikes.push_back({now, millis});
  }
  if (history.spikes.size() > kMaxSpikes) history.spikes.pop_front();
  history.spikes.back().millis = std::max(history.spikes.back().millis, millis);
  history.worst_millis = std::max(history.worst_millis, millis);
}

LatencyLog::Events LatencyLog::All() const {
  const std::lock_guard lock(mutex_);
  return events_;
}

size_t LatencyLog::Reset(Names events) {
  const std::lock_guard lock(mutex_);
  return std::erase_if(events_, [&](const auto& event) {
    return events.empty() || std::ranges::count(events, event.first) != 0;
  });
}

}  // namespace scoria::server
