#include "server/stats/stats.h"

#include "resp/reply.h"
#include "server/clock.h"
#include "store/statistics.h"

namespace scoria::server {
namespace {

// Scripts can make up codes.
constexpr size_t kMaxErrorCodes = 128;
constexpr size_t kMaxCodeBytes = 32;

}  // namespace

Stats::Stats(store::Store& store, size_t commands)
    : store_(store), commands_(commands), at_reset_(commands) {}

Counters& Stats::AddThread() {
  const std::lock_guard lock(mutex_);
  return threads_.emplace_back(commands_);
}

void Stats::CountError(const absl::Status& status) {
  resp::Reply reply;
  reply.Error(status);
  const std::string_view text = reply.bytes().substr(1, kMaxCodeBytes);
  const std::string code(text.substr(0, text.find_first_of(" :\r")));
  const std::lock_guard lock(mutex_);
  ++errors_[errors_.size() < kMaxErrorCodes || errors_.contains(code) ? code : "ERR"];
}

Counters Stats::SinceStart() const {
  Counters sum(commands_);
  const DbStatistics stored = store::StatisticsOf(store_);
  sum.Add(Counter::kExpiredKeys, stored.keys_expired);
  sum.Add(Counter::kKeyHits, stored.key_hits);
  sum.Add(Counter::kKeyMisses, stored.key_misses);
  const std::lock_guard lock(mutex_);
  for (const Counters& thread : threads_) sum.AddAll(thread, 1);
  return sum;
}

Counters Stats::Total() const {
  // The baseline is read first, so that a Reset() in between cannot make a count negative.
  Counters total(commands_);
  {
    const std::lock_guard lock(mutex_);
    total.AddAll(at_reset_, -1);
  }
  total.AddAll(SinceStart(), 1);
  return total;
}

std::map<std::string, uint64_t> Stats::Errors() const {
  const std::lock_guard lock(mutex_);
  return errors_;
}

void Stats::Reset() {
  Counters now = SinceStart();
  const std::lock_guard lock(mutex_);
  at_reset_ = std::move(now);
  errors_.clear();
  peak_memory_ = 0;
}

void Stats::Sample() {
  PeakMemory(store::StatisticsOf(store_).memory_bytes());
  const std::lock_guard lock(mutex_);
  Rates totals;
  for (const Counters& thread : threads_) {
    totals.commands += static_cast<double>(thread.Get(Counter::kCommands));
    totals.bytes_in += static_cast<double>(thread.Get(Counter::kBytesIn));
    totals.bytes_out += static_cast<double>(thread.Get(Counter::kBytesOut));
  }
  const int64_t now = SteadyNanos();
  const double seconds = static_cast<double>(now - sampled_at_) / kNanosPerSecond;
  for (const auto rate : {&Rates::commands, &Rates::bytes_in, &Rates::bytes_out}) {
    rates_.*rate = (totals.*rate - sampled_totals_.*rate) / seconds;
  }
  sampled_at_ = now;
  sampled_totals_ = totals;
}

Stats::Rates Stats::rates() const {
  const std::lock_guard lock(mutex_);
  return rates_;
}

uint64_t Stats::PeakMemory(uint64_t used) {
  const std::lock_guard lock(mutex_);
  return peak_memory_ = std::max(peak_memory_, used);
}

}  // namespace scoria::server
