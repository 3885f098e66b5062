#include "support/faulty_disk.h"

#include <fcntl.h>

#include <map>
#include <mutex>

#include "store/directory.h"
#include "store/disk.h"
#include "util/status.h"

namespace scoria::test {

namespace fs = std::filesystem;
using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

// No sync reaches the real disk: what counts as synced is only recorded.
class FaultyDisk::Tracker : public rocksdb::FileSystemWrapper {
 public:
  Tracker() : FileSystemWrapper(store::DiskFileSystem()) {}
  const char* Name() const override { return "scoria.FaultyDisk"; }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* result,
                           IODebugContext* debug) override {
    return Change(Call::kCreate, name, [&] {
      std::unique_ptr<rocksdb::FSWritableFile> file;
      IOStatus status = target()->NewWritableFile(name, options, &file, debug);
      if (!status.ok()) return status;
      auto contents = std::make_shared<Contents>(ValueOrRaise(File::Open(name, O_RDONLY)));
      Rebind({{name, contents}});
      *result = std::make_unique<WritableFile>(std::move(file), *this, name, contents);
      return status;
    });
  }

  IOStatus RenameFile(const std::string& from, const std::string& to, const IOOptions& options,
                      IODebugContext* debug) override {
    return Change(Call::kRename, to, [&] {
      if (names_.contains(from)) Rebind({{to, names_[from]}, {from, nullptr}});
      return target()->RenameFile(from, to, options, debug);
    });
  }

  IOStatus DeleteFile(const std::string& name, const IOOptions& options,
                      IODebugContext* debug) override {
    return Change(Call::kDelete, name, [&] {
      Rebind({{name, nullptr}});
      return target()->DeleteFile(name, options, debug);
    });
  }

  IOStatus NewDirectory(const std::string& name, const IOOptions& /*options*/,
                        std::unique_ptr<rocksdb::FSDirectory>* result,
                        IODebugContext* /*debug*/) override {
    const std::lock_guard lock(mutex_);
    // Files from before this disk was plugged in are safe.
    for (const fs::directory_entry& file : fs::directory_iterator(name)) {
      if (names_.contains(file.path()) || !file.is_regular_file()) continue;
      auto contents = std::make_shared<Contents>(ValueOrRaise(File::Open(file, O_RDONLY)));
      contents->synced = contents->size = file.file_size();
      synced_names_[file.path()] = names_[file.path()] = contents;
    }
    *result = std::make_unique<Folder>(*this, name);
    return IOStatus::OK();
  }

  void SetHook(Hook hook) {
    const std::lock_guard lock(mutex_);
    hook_ = std::move(hook);
  }

  void CopyAsAfterPowerLoss(const fs::path& from, const fs::path& to, std::mt19937_64& random) {
    const std::lock_guard lock(mutex_);
    Names names = synced_names_;
    const size_t kept = random() % (unsynced_changes_.size() + 1);
    for (size_t change = 0; change < kept; ++change) Apply(unsynced_changes_[change], names);
    for (const auto& [name, contents] : names) {
      if (name.parent_path() != from) continue;
      const uint64_t unsynced = contents->size - contents->synced;
      const uint64_t tails[] = {0, unsynced, random() % (unsynced + 1)};
      File copy = ValueOrRaise(File::Open(to / name.filename(), O_WRONLY | O_CREAT));
      RaiseIfError(copy.Append(
          ValueOrRaise(contents->file.ReadAt(0, contents->synced + tails[random() % 3]))));
    }
  }

 private:
  struct Contents {
    explicit Contents(File opened) : file(std::move(opened)) {}
    File file;  // keeps the bytes readable after a deletion
    uint64_t size = 0;
    uint64_t synced = 0;
  };
  // Null stands for a name that is removed.
  using Names = std::map<fs::path, std::shared_ptr<Contents>>;

  class WritableFile : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    WritableFile(std::unique_ptr<FSWritableFile> file, Tracker& tracker, std::string name,
                 std::shared_ptr<Contents> contents)
        : FSWritableFileOwnerWrapper(std::move(file)),
          tracker_(tracker),
          name_(std::move(name)),
          contents_(std::move(contents)) {}

    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    IODebugContext* debug) override {
      const std::lock_guard lock(tracker_.mutex_);
      IOStatus verdict = tracker_.Ask(Call::kAppend, name_);
      // A write that fails has often written a part.
      const rocksdb::Slice written(data.data(), verdict.ok() ? data.size() : data.size() / 2);
      contents_->size += written.size();
      IOStatus status = target()->Append(written, options, debug);
      return verdict.ok() ? status : verdict;
    }
    IOStatus Append(const rocksdb::Slice& data, const IOOptions& options,
                    const rocksdb::DataVerificationInfo& /*info*/, IODebugContext* debug) override {
      return Append(data, options, debug);
    }

    IOStatus Sync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return tracker_.Change(Call::kSync, name_, [&] {
        contents_->synced = contents_->size;
        return IOStatus::OK();
      });
    }
    IOStatus Fsync(const IOOptions& options, IODebugContext* debug) override {
      return Sync(options, debug);
    }
    IOStatus RangeSync(uint64_t /*offset*/, uint64_t /*size*/, const IOOptions& /*options*/,
                       IODebugContext* /*debug*/) override {
      return IOStatus::OK();
    }

   private:
    Tracker& tracker_;
    const std::string name_;
    const std::shared_ptr<Contents> contents_;
  };

  class Folder : public rocksdb::FSDirectory {
   public:
    Folder(Tracker& tracker, std::string name) : tracker_(tracker), name_(std::move(name)) {}

    IOStatus Fsync(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return tracker_.Change(Call::kSyncDirectory, name_, [&] {
        tracker_.synced_names_ = tracker_.names_;
        tracker_.unsynced_changes_.clear();
        return IOStatus::OK();
      });
    }
    IOStatus Close(const IOOptions& /*options*/, IODebugContext* /*debug*/) override {
      return IOStatus::OK();
    }

   private:
    Tracker& tracker_;
    const std::string name_;
  };

  static void Apply(const Names& change, Names& names) {
    for (const auto& [name, contents] : change) {
      names.erase(name);
      if (contents) names.emplace(name, contents);
    }
  }

  void Rebind(Names change) {
    Apply(change, names_);
    unsynced_changes_.push_back(std::move(change));
  }

  IOStatus Ask(Call call, const fs::path& name) {
    const Outcome outcome = hook_ ? hook_(call, name) : Outcome::kWorks;
    if (outcome == Outcome::kWorks) return IOStatus::OK();
    return outcome == Outcome::kNoSpace ? IOStatus::NoSpace("planted")
                                        : IOStatus::IOError("planted");
  }

  IOStatus Change(Call call, const fs::path& name, const std::function<IOStatus()>& change) {
    const std::lock_guard lock(mutex_);
    IOStatus verdict = Ask(call, name);
    return verdict.ok() ? change() : verdict;
  }

  std::recursive_mutex mutex_;
  Hook hook_;
  Names names_;
  Names synced_names_;
  std::vector<Names> unsynced_changes_;
};

FaultyDisk::FaultyDisk() : tracker_(std::make_shared<Tracker>()) {}

std::shared_ptr<rocksdb::FileSystem> FaultyDisk::file_system() const { return tracker_; }

void FaultyDisk::SetHook(Hook hook) { tracker_->SetHook(std::move(hook)); }

void FaultyDisk::CopyAsAfterPowerLoss(const fs::path& directory, const fs::path& image,
                                      std::mt19937_64& random) const {
  fs::create_directories(store::Directory::DataFolder(image));
  RaiseIfError(store::Directory::MarkComplete(image));
  tracker_->CopyAsAfterPowerLoss(store::Directory::DataFolder(directory),
                                 store::Directory::DataFolder(image), random);
}

}  // namespace scoria::test
