#pragma once

#include <algorithm>
#include <cstddef>

namespace scoria::store {

// How Options::memory is shared out. The tenth that is left covers compaction and connections.
struct Budget {
  explicit Budget(size_t memory)
      : row_cache(memory / 2),
        backlog(row_cache / 2),
        journal(std::min(memory / 2, size_t{256} << 20)),
        block_cache(memory / 5 * 2),
        memtables(block_cache / 2),
        memtable(std::min(memory / 24, size_t{64} << 20)) {}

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
};

}  // namespace scoria::store
