#include "store/rocks_options.h"

#include <rocksdb/cache.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/table_properties_collectors.h>
#include <rocksdb/write_buffer_manager.h>

#include <algorithm>
#include <thread>

#include "store/garbage.h"

namespace scoria::store {
namespace {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

class GarbageFilter : public rocksdb::CompactionFilter {
 public:
  GarbageFilter(Garbage& garbage, Family family) : judge_(garbage, family) {}

  const char* Name() const override { return "scoria.GarbageFilter"; }

  bool Filter(int /*level*/, const rocksdb::Slice& key, const rocksdb::Slice& value,
              std::string* /*new_value*/, bool* /*value_changed*/) const override {
    return judge_.IsGarbage(key.ToStringView(), value.ToStringView());
  }

  // Judged by key alone, so that compaction never reads a large value.
  Decision FilterBlobByKey(int /*level*/, const rocksdb::Slice& key, std::string* /*new_value*/,
                           std::string* /*skip_until*/) const override {
    return judge_.IsGarbage(key.ToStringView(), std::nullopt) ? Decision::kRemove : Decision::kKeep;
  }

 private:
  mutable Garbage::Judge judge_;
};

class GarbageFilterFactory : public rocksdb::CompactionFilterFactory {
 public:
  GarbageFilterFactory(Garbage& garbage, Family family) : garbage_(garbage), family_(family) {}

  const char* Name() const override { return "scoria.GarbageFilterFactory"; }

  std::unique_ptr<rocksdb::CompactionFilter> CreateCompactionFilter(
      const rocksdb::CompactionFilter::Context& /*context*/) override {
    return std::make_unique<GarbageFilter>(garbage_, family_);
  }

 private:
  Garbage& garbage_;
  Family family_;
};

rocksdb::BlockBasedTableOptions TableOptions(std::shared_ptr<rocksdb::Cache> cache) {
  rocksdb::BlockBasedTableOptions table;
  // Pinned, so that every supported RocksDB opens what another wrote.
  table.format_version = 5;
  table.checksum = rocksdb::kXXH3;
  table.block_cache = std::move(cache);
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  // Indexes and filters grow with the data, so they live in the cache, in pieces.
  table.cache_index_and_filter_blocks = true;
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  return table;
}

rocksdb::ColumnFamilyOptions FamilyOptions(Family family, const Budget& budget,
                                           rocksdb::BlockBasedTableOptions table) {
  rocksdb::ColumnFamilyOptions options;
  options.write_buffer_size = budget.memtable;
  options.max_write_buffer_number = 3;
  options.level_compaction_dynamic_level_bytes = true;
  options.target_file_size_base = budget.table_file;
  options.max_bytes_for_level_base = std::max(4 * budget.memtable, 32 * kMiB);

  if (family == Family::kJournal) {
    // Its files never overlap. Each moves out of level 0 unread, and is deleted whole.
    options.compression = rocksdb::kNoCompression;
    options.level0_file_num_compaction_trigger = 1;
    table.filter_policy.reset();
    table.partition_filters = false;
    table.block_size = 256 * kKiB;
  } else {
    options.compression = rocksdb::kLZ4Compression;
    options.memtable_prefix_bloom_size_ratio = 0.02;
    options.memtable_whole_key_filtering = true;
    // A file that is mostly deletions is compacted without waiting for more writes.
    options.table_properties_collector_factories.push_back(
        rocksdb::NewCompactOnDeletionCollectorFactory(32 * kKiB, 24 * kKiB, 0.5));
    options.enable_blob_files = true;
    options.min_blob_size = kMinBlobBytes;
    options.blob_file_size = 64 * kMiB;
    options.blob_compression_type = rocksdb::kLZ4Compression;
    options.enable_blob_garbage_collection = true;
    options.blob_garbage_collection_force_threshold = 0.5;
    options.blob_cache = table.block_cache;
  }
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  return options;
}

}  // namespace

RocksOptions MakeRocksOptions(const Budget& budget, Garbage& garbage) {
  const std::shared_ptr<rocksdb::Cache> cache = rocksdb::NewLRUCache(budget.block_cache);
  RocksOptions options;
  rocksdb::DBOptions& db = options.db;
  // The default stops at the first bad record and silently drops the synced writes after it.
  db.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  db.write_buffer_manager = std::make_shared<rocksdb::WriteBufferManager>(budget.memtables, cache);
  // A family that is seldom flushed must not pin the logs.
  db.max_total_wal_size = std::max(12 * budget.memtable, 64 * kMiB);
  // Steady write-out keeps each sync short.
  db.wal_bytes_per_sync = 4 * kMiB;
  db.bytes_per_sync = 4 * kMiB;
  db.max_background_jobs =
      static_cast<int>(std::clamp(std::thread::hardware_concurrency(), 2U, 8U));
  db.allow_concurrent_memtable_write = false;
  db.avoid_unnecessary_blocking_io = true;
  // What memtables hold can be replayed, and after an error they should not be trusted.
  db.avoid_flush_during_shutdown = true;
  db.allow_fallocate = false;
  db.max_open_files = 4096;
  db.keep_log_file_num = 4;
  db.max_log_file_size = 4 * kMiB;
  db.info_log_level = rocksdb::WARN_LEVEL;
  db.stats_dump_period_sec = 0;
  db.stats_persist_period_sec = 0;

  const rocksdb::BlockBasedTableOptions table = TableOptions(cache);
  for (size_t number = 0; number < kFamilyNames.size(); ++number) {
    const auto family = static_cast<Family>(number);
    rocksdb::ColumnFamilyOptions family_options = FamilyOptions(family, budget, table);
    family_options.compaction_filter_factory =
        std::make_shared<GarbageFilterFactory>(garbage, family);
    options.families.emplace_back(std::string(kFamilyNames[number]), family_options);
  }
  return options;
}

}  // namespace scoria::store
