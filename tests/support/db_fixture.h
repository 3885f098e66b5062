#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>

#include "api/state.h"

#define ASSERT_OK(expression) ASSERT_EQ(::scoria::test::StatusOf(expression), absl::OkStatus())
#define EXPECT_OK(expression) EXPECT_EQ(::scoria::test::StatusOf(expression), absl::OkStatus())

namespace scoria::test {

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <class T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The value of a call that must succeed. Otherwise the test ends, with the status as its failure.
template <class T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// A directory that is removed with this object.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// A fresh database with a clock that only the test moves, and with the sweeper held back.
class DbTest : public testing::Test {
 protected:
  DbTest();

  // Closes and opens again, with `options` and `hooks` as they are now.
  void Reopen();
  // Copies the database to `image` as kill -9 would leave it: logged, but not written back.
  void CopyAsCrashed(const std::filesystem::path& image) const;
  // Opens such a copy in place of the database.
  void Crash();
  void Advance(std::chrono::milliseconds time) { now_ += time.count(); }
  Deadline Now() const { return Deadline(std::chrono::milliseconds(now_)); }
  store::Store& store() const { return db->state().instance->store(); }
  // Runs what the sweeper would.
  void Sweep() const;
  // The rows that RocksDB itself holds in `family`, after a flush.
  size_t StoredRows(store::Family family) const;

  ScratchDirectory scratch;
  Options options;
  store::Store::Hooks hooks;

 private:
  std::atomic<int64_t> now_ = 1'800'000'000'000;

 protected:
  std::unique_ptr<Db> db;
};

}  // namespace scoria::test
