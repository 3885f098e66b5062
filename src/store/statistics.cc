#include "store/statistics.h"

#include <rocksdb/db.h>

#include "store/engine.h"
#include "util/thread_number.h"

namespace scoria::store {
namespace {

using Properties = rocksdb::DB::Properties;

// A property that all families share.
uint64_t Common(const Rocks& rocks, const std::string& property) {
  uint64_t value = 0;
  if (const auto pin = rocks.Pinned(); pin.ok()) rocks.db().GetIntProperty(property, &value);
  return value;
}

uint64_t Sum(const Rocks& rocks, const std::string& property) {
  uint64_t value = 0;
  if (const auto pin = rocks.Pinned(); pin.ok())
    rocks.db().GetAggregatedIntProperty(property, &value);
  return value;
}

}  // namespace

DbStatistics StatisticsOf(Store& store) {
  Engine& engine = store.engine();
  const Rocks& rocks = *engine.rocks;
  const RowCache::Usage cache = engine.cache.usage();
  DbStatistics statistics{
      .key_hits = engine.lookups.Total(true),
      .key_misses = engine.lookups.Total(false),
      .keys_expired = engine.keys_expired,
      .memory_budget = engine.options.memory,
      .row_cache_bytes = cache.bytes,
      .block_cache_bytes = Common(rocks, Properties::kBlockCacheUsage),
      .memtable_bytes = Sum(rocks, Properties::kCurSizeAllMemTables),
      .row_cache_rows = cache.rows,
      .row_cache_hits = cache.hits,
      .row_cache_misses = cache.misses,
      .backlog_bytes = engine.backlog.bytes(),
      .backlog_limit = engine.budget.backlog,
      .journal_bytes = engine.write_back->journal_bytes(),
      .groups_logged = engine.committer->groups_logged(),
      .bytes_logged = engine.committer->bytes_logged(),
      .table_bytes = Sum(rocks, Properties::kLiveSstFilesSize),
      .blob_bytes = Sum(rocks, Properties::kLiveBlobFileSize),
      .compaction_debt_bytes = Sum(rocks, Properties::kEstimatePendingCompactionBytes),
      .compactions_running = Common(rocks, Properties::kNumRunningCompactions),
      .write_stalls = engine.write_stalls,
      .compaction_stalled = engine.rocks->stalled(),
      .write_failed = !engine.committer->failure().ok(),
  };
  std::ranges::transform(store.keyspaces(), statistics.databases.begin(), [](const Keyspace& of) {
    return DbStatistics::Database{static_cast<uint64_t>(of.keys),
                                  static_cast<uint64_t>(of.expiring)};
  });
  return statistics;
}

void LookupCounts::Add(bool found) {
  stripes_[ThreadNumber() % stripes_.size()].counts[found ? 1 : 0].fetch_add(
      1, std::memory_order_relaxed);
}

uint64_t LookupCounts::Total(bool found) const {
  uint64_t total = 0;
  for (const Stripe& stripe : stripes_) total += stripe.counts[found ? 1 : 0];
  return total;
}

}  // namespace scoria::store
