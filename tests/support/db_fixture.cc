#include "support/db_fixture.h"

#include <rocksdb/db.h>
#include <rocksdb/utilities/checkpoint.h>

#include <cstdlib>

#include "store/engine.h"

namespace scoria::test {

ScratchDirectory::ScratchDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "scoria-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

DbTest::DbTest() {
  options.memory = size_t{64} << 20;
  options.fsync = Fsync::kEverySecond;
  options.clock = [this] { return Now(); };
  hooks.sweep = false;
  Reopen();
}

void DbTest::Reopen() {
  db.reset();
  db = Must(OpenDb(scratch.path() / "db", options, hooks));
}

void DbTest::CopyAsCrashed(const std::filesystem::path& image) const {
  RaiseIfError(store().Sync());
  rocksdb::Checkpoint* created = nullptr;
  ASSERT_TRUE(rocksdb::Checkpoint::Create(&store().engine().rocks->db(), &created).ok());
  const std::unique_ptr<rocksdb::Checkpoint> files(created);
  std::filesystem::create_directory(image);
  ASSERT_TRUE(files->CreateCheckpoint(store::Directory::DataFolder(image), UINT64_MAX).ok());
  RaiseIfError(store::Directory::MarkComplete(image));
}

void DbTest::Crash() {
  CopyAsCrashed(scratch.path() / "crashed");
  db.reset();
  std::filesystem::remove_all(scratch.path() / "db");
  std::filesystem::rename(scratch.path() / "crashed", scratch.path() / "db");
  Reopen();
}

void DbTest::Sweep() const { store().engine().sweeper.SweepDue(); }

size_t DbTest::StoredRows(store::Family family) const {
  RaiseIfError(store().Flush());
  const store::Rocks& rocks = *store().engine().rocks;
  const std::unique_ptr<rocksdb::Iterator> rows(rocks.db().NewIterator({}, rocks.handle(family)));
  size_t count = 0;
  for (rows->SeekToFirst(); rows->Valid(); rows->Next()) ++count;
  return count;
}

}  // namespace scoria::test
