#pragma once

#include <map>
#include <mutex>

#include "store/catalog.h"
#include "store/rocks.h"

namespace scoria::store {

// Knows the open snapshots, so that nothing they can see is treated as garbage.
class Snapshots {
 public:
  // A number above that of every snapshot taken so far.
  uint64_t next_number() const;
  bool AnyOpenBefore(uint64_t number) const;
  // kNever if none is open.
  Millis OldestTime() const;

 private:
  friend class Snapshot;
  mutable std::mutex mutex_;
  std::map<uint64_t, Millis> times_;
  uint64_t next_number_ = 0;
};

// RocksDB and the clock, held still. It shows only what had been written back when it was taken.
class Snapshot {
 public:
  Snapshot(Rocks& rocks, Snapshots& registry, Millis now, const Keyspaces& keyspaces);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  const rocksdb::Snapshot* rows() const { return rows_; }
  Millis now() const { return now_; }
  const Keyspaces& keyspaces() const { return keyspaces_; }

 private:
  Rocks& rocks_;
  Snapshots& registry_;
  const Millis now_;
  const Keyspaces keyspaces_;
  const rocksdb::Snapshot* const rows_;
  uint64_t number_ = 0;
};

}  // namespace scoria::store
