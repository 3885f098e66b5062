#pragma once

#include <array>
#include <cstdint>

namespace scoria {

// What a database directory holds and does, as Db::Statistics() finds it. Totals count from when it
// was opened. The figures are read one after another, not at one instant.
struct DbStatistics {
  struct Database {
    // Both include keys whose deadlines have just passed.
    uint64_t keys = 0;
    uint64_t keys_with_deadline = 0;
  };
  std::array<Database, 16> databases = {};

  // Keys that reading calls looked for and found, or did not. Transactions are not counted.
  uint64_t key_hits = 0;
  uint64_t key_misses = 0;
  uint64_t keys_expired = 0;

  // Options::memory, and what uses it.
  uint64_t memory_budget = 0;
  uint64_t row_cache_bytes = 0;
  // Includes the room that is reserved for memtables.
  uint64_t block_cache_bytes = 0;
  uint64_t memtable_bytes = 0;
  uint64_t memory_bytes() const { return row_cache_bytes + block_cache_bytes; }

  uint64_t row_cache_rows = 0;
  uint64_t row_cache_hits = 0;
  uint64_t row_cache_misses = 0;

  // Logged rows that wait in the row cache to be written back. Writers wait at the limit.
  uint64_t backlog_bytes = 0;
  uint64_t backlog_limit = 0;
  // Roughly what would be replayed after a crash.
  uint64_t journal_bytes = 0;
  uint64_t groups_logged = 0;
  uint64_t bytes_logged = 0;

  uint64_t table_bytes = 0;
  uint64_t blob_bytes = 0;
  // What compaction has to rewrite to catch up.
  uint64_t compaction_debt_bytes = 0;
  uint64_t compactions_running = 0;
  // Writes that had to wait for room in the backlog.
  uint64_t write_stalls = 0;
  // Whether writes are being slowed now, until compaction catches up.
  bool compaction_stalled = false;
  // Whether writes are being refused, because the disk failed or is full.
  bool write_failed = false;
};

}  // namespace scoria
