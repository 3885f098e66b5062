#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <random>

namespace rocksdb {
class FileSystem;
}

namespace scoria::test {

// Stands between RocksDB and the disk. It knows what has been synced, and can make calls fail.
class FaultyDisk {
 public:
  enum class Call { kCreate, kAppend, kSync, kRename, kDelete, kSyncDirectory };
  enum class Outcome { kWorks, kNoSpace, kIoError };
  // Called before each call that changes the disk, while no other can.
  using Hook = std::function<Outcome(Call, const std::filesystem::path&)>;

  FaultyDisk();

  // For Store::Hooks.
  std::shared_ptr<rocksdb::FileSystem> file_system() const;
  void SetHook(Hook hook);

  // Writes to `image` what power loss at this moment could leave of the database in `directory`:
  // each file cut anywhere after its last sync, and only some of the changes of name since the
  // folder's. May be called from the hook.
  void CopyAsAfterPowerLoss(const std::filesystem::path& directory,
                            const std::filesystem::path& image, std::mt19937_64& random) const;

 private:
  class Tracker;
  std::shared_ptr<Tracker> tracker_;
};

}  // namespace scoria::test
