#pragma once

#include <algorithm>
#include <cstddef>

namespace scoria::store {

// How Options::memory is shared out. The tenth that is left covers compaction and connections.
struct Budget {
  // Those costs shrink less than a small budget does, so its caches get a fifth less.
  static size_t Usable(size_t memory) {
    return memory < size_t{100} << 20 ? memory / 5 * 4 : memory;
  }

  explicit Budget(size_t memory)
      : row_cache(Usable(memory) / 2),
        backlog(row_cache / 2),
        journal(std::min(memory / 2, size_t{256} << 20)),
        block_cache(Usable(memory) / 5 * 2),
        memtables(block_cache / 2),
        memtable(std::min(memory / 24, size_t{64} << 20)),
        table_file(std::clamp(memory / 8, size_t{8} << 20, size_t{32} << 20)),
        spill(std::clamp(memory / 64, size_t{1} << 20, size_t{2} << 20)) {}

  size_t row_cache;
  // The part of the row cache that unwritten rows may pin. Write-back starts at half of it, and
  // writers wait at all of it.
  size_t backlog;
  // Journal bytes that start a checkpoint. This bounds the time to reopen after a crash.
  size_t journal;
  size_t block_cache;
  // The part of the block cache that all memtables may take, and that one may.
  size_t memtables;
  size_t memtable;
  // The size of a table file, whose whole index and filter are in memory while it is written.
  size_t table_file;
  // The rows of a new collection that an edit holds before it publishes them.
  size_t spill;
};

}  // namespace scoria::store
