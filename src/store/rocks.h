#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <shared_mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "scoria/options.h"
#include "store/layout.h"

namespace rocksdb {
class ColumnFamilyHandle;
class DB;
class FileSystem;
class Snapshot;
class Status;
class WriteBatch;
}  // namespace rocksdb

namespace scoria::store {

class Garbage;

struct ReadMode {
  // If false, a read that would wait for the disk raises WouldBlock.
  bool may_wait = true;
  const rocksdb::Snapshot* snapshot = nullptr;
};

// RocksDB in the store's terms. Reads raise a Fault when they fail; writes return a status.
class Rocks {
 public:
  class Batch {
   public:
    explicit Batch(const Rocks& rocks);
    ~Batch();
    void Put(const RowKey& key, std::string_view value);
    void Delete(const RowKey& key);
    size_t bytes() const;
    void Clear();

   private:
    friend class Rocks;
    const Rocks& rocks_;
    std::unique_ptr<rocksdb::WriteBatch> batch_;
  };

  // Starts on the first row of its range, in the range's direction.
  class Iterator {
   public:
    Iterator(const Rocks& rocks, const Range& range, ReadMode mode);
    ~Iterator();
    bool valid() const { return valid_; }
    // Both are valid until Next().
    std::string_view suffix() const { return suffix_; }
    std::string_view value() const;
    void Next();

   private:
    struct State;
    void Settle();

    std::unique_ptr<State> state_;
    std::string_view suffix_;
    bool valid_ = false;
  };

  struct Setup {
    std::filesystem::path folder;
    bool create;
    const Options& options;
    // Tells compaction what to drop. Outlives the Rocks.
    Garbage& garbage;
    // Null for the real one.
    std::shared_ptr<rocksdb::FileSystem> file_system;
    // Told, on RocksDB's own threads, that a flush or a compaction has failed.
    std::function<void(const absl::Status&)> on_background_error;
  };
  static absl::StatusOr<std::unique_ptr<Rocks>> Open(const Setup& setup);
  ~Rocks();

  // RocksDB takes no more writes after one has failed, and its own ways back fail for good if the
  // disk is still full, or leave flushes that return before they are done. So it is opened afresh,
  // once DiskWorks(). That forgets the memtables. No edit or snapshot may be open. If it fails, the
  // files are opened for reading only, if they can be.
  bool DiskWorks() const;
  absl::Status Reopen();
  // Keeps db() and handle() valid, outside an edit.
  using Pin = std::shared_lock<std::shared_mutex>;
  absl::StatusOr<Pin> Pinned() const;

  // Null if there is no such row.
  Blob Get(const RowKey& key, ReadMode mode = {}) const;
  // Get() that neither waits nor raises. nullopt if it has only set off a disk read.
  std::optional<Blob> TryGet(const RowKey& key) const;
  // What a write survives: nothing until memtables are flushed, a crash, or power loss too.
  enum class Log { kNone, kWritten, kSynced };
  absl::Status Write(const Batch& batch, Log log);
  absl::Status SyncLog();
  // Whether writes are being held back until compaction catches up.
  bool stalled() const { return stalled_families_ > 0; }

  const rocksdb::Snapshot* TakeSnapshot();
  void ReleaseSnapshot(const rocksdb::Snapshot* snapshot);

  absl::Status FlushMemtables();
  // Rewrites the rows of the owners from `first` to `last`, both included.
  absl::Status Compact(Family family, Id first, Id last);
  // Makes running and later calls of Compact() return early.
  void AbandonCompactions() { abandoned_ = true; }
  // Deletes the table files that hold nothing but rows of `owner` up to `last_suffix`.
  absl::Status DropFilesThrough(Family family, Id owner, std::string_view last_suffix);
  // The highest owner that has a row in `family`, or zero.
  Id LastOwner(Family family) const;
  // Roughly what those owners' rows take, in tables, blob files and memtables.
  uint64_t ApproximateBytes(Family family, Id first, Id last) const;

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* handle(Family family) const {
    return handles_[static_cast<size_t>(family)];
  }

 private:
  Rocks() = default;
  void Close();
  rocksdb::Status Read(const RowKey& key, ReadMode mode, Blob& value) const;

  struct Environment;
  std::unique_ptr<Environment> environment_;
  std::atomic<int> stalled_families_ = 0;
  std::atomic<bool> abandoned_ = false;
  mutable std::shared_mutex reopening_;
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
};

}  // namespace scoria::store
