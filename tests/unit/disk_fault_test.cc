// A full disk, I/O errors and flipped bytes.

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <thread>

#include "store/engine.h"
#include "support/db_fixture.h"
#include "support/faulty_disk.h"
#include "support/history.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Call = FaultyDisk::Call;
using Outcome = FaultyDisk::Outcome;
using testing::HasSubstr;

// The kind of write that fails first. From then on, all do.
struct Target {
  const char* name;
  Call call;
  const char* file;  // part of its name
};

constexpr Target kTargets[] = {
    {"LogAppend", Call::kAppend, ".log"},      {"LogSync", Call::kSync, ".log"},
    {"LogCreate", Call::kCreate, ".log"},      {"TableAppend", Call::kAppend, ".sst"},
    {"TableSync", Call::kSync, ".sst"},        {"TableCreate", Call::kCreate, ".sst"},
    {"BlobAppend", Call::kAppend, ".blob"},    {"ManifestAppend", Call::kAppend, "MANIFEST"},
    {"ManifestSync", Call::kSync, "MANIFEST"}, {"FolderSync", Call::kSyncDirectory, ""},
};

class DiskFault : public testing::TestWithParam<std::tuple<Target, Outcome>> {
 protected:
  std::unique_ptr<Db> Open(const char* name, store::Store::Hooks hooks) {
    const Options options{.memory = Options::kMinMemory,
                          .fsync = hooks.file_system ? Fsync::kAlways : Fsync::kEverySecond,
                          .clock = [this] { return TimeOfStep(clock_); }};
    return Must(OpenDb(scratch_.path() / name, options, std::move(hooks)));
  }

  // Runs a step on `db`, and on the intact database too if that worked.
  absl::Status Step(Db& db, Db& intact) {
    clock_ = done_ + 1;
    SCORIA_RETURN_IF_ERROR(RunStep(db, kSeed, clock_));
    RaiseIfError(RunStep(intact, kSeed, ++done_));
    return absl::OkStatus();
  }

  static constexpr uint64_t kSeed = 7;
  ScratchDirectory scratch_;
  std::atomic<int64_t> clock_ = 0;
  int64_t done_ = 0;
};

// Until the failed write has been undone, a read that saw it fails too.
void AwaitReads(Db& db) {
  while (!db.DbSize().ok()) std::this_thread::sleep_for(1ms);
}

TEST_P(DiskFault, GivesAnErrorKeepsReadingResumesAndLosesNothing) {
  const auto [target, outcome] = GetParam();
  FaultyDisk disk;
  std::unique_ptr<Db> db = Open("db", {.file_system = disk.file_system()});
  const std::unique_ptr<Db> intact = Open("intact", {.sweep = false});
  while (done_ < 40) ASSERT_OK(Step(*db, *intact));

  disk.SetHook([target = target, outcome = outcome, broken = false](Call call,
                                                                    const fs::path& file) mutable {
    broken |=
        call == target.call && file.filename().string().find(target.file) != std::string::npos;
    return broken && call != Call::kDelete ? outcome : Outcome::kWorks;
  });
  absl::Status status;
  while ((status = Step(*db, *intact)).ok()) ASSERT_LT(done_, 2000) << "the fault never showed";
  EXPECT_THAT(std::string(status.message()), HasSubstr("MISCONF cannot write to disk"));
  EXPECT_THAT(std::string(status.message()), HasSubstr("planted"));

  // Neither may touch the failed log in a way that makes RocksDB abort.
  db->state().instance->store().engine().rocks->SyncLog().IgnoreError();
  db->state().instance->store().engine().rocks->FlushMemtables().IgnoreError();

  AwaitReads(*db);
  EXPECT_FALSE(db->Set("refused", "v").ok());
  EXPECT_EQ(Contents(*db), Contents(*intact));

  disk.SetHook(nullptr);
  while (!db->Set("resumed", "v").ok()) std::this_thread::sleep_for(20ms);
  ASSERT_OK(db->Del({"resumed"}));
  // The write that failed had an unknown outcome.
  if (LastStep(*db) == done_ + 1) RaiseIfError(RunStep(*intact, kSeed, ++done_));
  for (int more = 0; more < 20; ++more) ASSERT_OK(Step(*db, *intact));
  db.reset();
  db = Open("db", {});
  ASSERT_OK(db->Compact());
  EXPECT_EQ(Contents(*db), Contents(*intact));
}

using DiskFaultInAString = DiskFault;

TEST_F(DiskFaultInAString, ShowsNoChunkOfTheFailedWrite) {
  FaultyDisk disk;
  const std::unique_ptr<Db> db = Open("db", {.file_system = disk.file_system()});
  ASSERT_OK(db->Set("k", std::string(20'000, 'v')));
  ASSERT_OK(db->SetRange("k", 1'000'000, "x"));
  const std::optional<std::string> before = Must(db->Get("k"));

  disk.SetHook([](Call /*call*/, const fs::path& /*file*/) { return Outcome::kNoSpace; });
  // This fills a hole, and goes on past the end.
  EXPECT_FALSE(db->SetRange("k", 900'000, std::string(300'000, 'y')).ok());
  AwaitReads(*db);
  EXPECT_TRUE(Must(db->Get("k")) == before);
}

INSTANTIATE_TEST_SUITE_P(Writes, DiskFault,
                         testing::Combine(testing::ValuesIn(kTargets),
                                          testing::Values(Outcome::kNoSpace, Outcome::kIoError)),
                         [](const auto& info) {
                           const bool full = std::get<1>(info.param) == Outcome::kNoSpace;
                           return Cat(std::get<0>(info.param).name, full ? "Full" : "Error");
                         });

class FlippedByte : public DbTest, public testing::WithParamInterface<const char*> {
 protected:
  static constexpr int kKeys = 300;

  static std::string ValueOf(int key) {
    std::mt19937_64 random(key);
    std::string value(key % 50 == 0 ? 40'000 : 100, '\0');
    std::ranges::generate(value, [&] { return static_cast<char>(random()); });
    return value;
  }

  // Whether the damage was reported. Anything that is served must be right.
  bool Reported(const fs::path& image) {
    const absl::StatusOr<std::unique_ptr<Db>> opened = OpenDb(image, options, hooks);
    if (!opened.ok()) return true;
    bool reported = false;
    for (int key = 0; key < kKeys; ++key) {
      const absl::StatusOr<std::optional<std::string>> value = (*opened)->Get(Cat(key));
      reported |= absl::IsDataLoss(value.status());
      EXPECT_TRUE(absl::IsDataLoss(value.status()) || Must(value) == ValueOf(key)) << "key " << key;
    }
    return reported;
  }
};

TEST_P(FlippedByte, IsReportedAndNeverServedOrSkipped) {
  const std::string_view kind = GetParam();
  for (int key = 0; key < kKeys; ++key) ASSERT_OK(db->Set(Cat(key), ValueOf(key)));
  if (kind != ".log") RaiseIfError(db->Compact());
  CopyAsCrashed(scratch.path() / "crashed");

  std::mt19937_64 random(1);
  int reports = 0;
  for (int round = 0; round < Rounds(12) && !HasFailure(); ++round) {
    const ScratchDirectory copies;
    fs::copy(scratch.path() / "crashed", copies.path() / "db", fs::copy_options::recursive);
    fs::path largest;
    for (const auto& file : fs::directory_iterator(copies.path() / "db" / "data")) {
      if (file.path().filename().string().find(kind) != std::string::npos &&
          (largest.empty() || file.file_size() > fs::file_size(largest))) {
        largest = file;
      }
    }
    const auto offset = static_cast<std::streamoff>(random() % fs::file_size(largest));
    SCOPED_TRACE(Cat("offset ", offset, " of ", fs::file_size(largest)));
    std::fstream file(largest);
    const int byte = file.seekg(offset).get();
    file.seekp(offset).put(static_cast<char>(byte ^ 1 << random() % 8)).flush();
    reports += Reported(copies.path() / "db") ? 1 : 0;
  }
  EXPECT_GT(reports, 0);
}

TEST_F(DbTest, ADamagedLengthNearTheEndOfTheLogIsNotTakenForATornWrite) {
  for (int key = 0; key < 20; ++key) ASSERT_OK(db->Set(Cat(key), "v"));
  const fs::path image = scratch.path() / "image";
  CopyAsCrashed(image);
  for (const auto& file : fs::directory_iterator(image / "data")) {
    // The high byte of the first record's length.
    if (file.path().extension() == ".log" && file.file_size() > 0) {
      std::fstream(file.path()).seekp(5).put('\x40');
    }
  }
  EXPECT_TRUE(absl::IsDataLoss(OpenDb(image, options, hooks).status()));
}

INSTANTIATE_TEST_SUITE_P(Files, FlippedByte, testing::Values(".log", ".sst", ".blob", "MANIFEST"));

}  // namespace
}  // namespace scoria::test
