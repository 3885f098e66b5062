// Cuts the power at random calls to the disk, and opens what is left.

#include <iostream>
#include <random>

#include "api/restore.h"
#include "store/directory.h"
#include "support/db_fixture.h"
#include "support/faulty_disk.h"
#include "support/history.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::test {
namespace {

namespace fs = std::filesystem;
using Call = FaultyDisk::Call;

constexpr int64_t kSteps = 500;
constexpr size_t kMaxImages = 40;

struct Image {
  fs::path path;
  int64_t durable;  // steps that it must hold
  int64_t begun;    // steps that it may hold
  int64_t recovered = 0;
  std::map<std::string, uint64_t> contents = {};
};

class PowerLoss : public testing::TestWithParam<Fsync> {
 protected:
  std::unique_ptr<Db> Open(const fs::path& path, store::Store::Hooks hooks = {}) {
    const Options options{.memory = Options::kMinMemory,
                          .fsync = hooks.file_system ? GetParam() : Fsync::kEverySecond,
                          .clock = [this] { return TimeOfStep(clock_); }};
    return Must(OpenDb(path, options, std::move(hooks)));
  }

  std::vector<Image> RunAndCutPower(uint64_t seed, const fs::path& folder) {
    FaultyDisk disk;
    std::vector<Image> images;
    std::mt19937_64 random(seed);
    std::atomic<int64_t> durable = 0;
    clock_ = 0;
    // The sweeper is held back on odd seeds, so that the filters have expired keys to drop.
    const store::Store::Hooks hooks{.file_system = disk.file_system(), .sweep = seed % 2 == 0};
    std::unique_ptr<Db> db = Open(folder / "live", hooks);
    disk.SetHook([&](Call call, const fs::path& file) {
      // Most calls are steady logging; the others are where the danger is.
      const bool routine = file.extension() == ".log" && call != Call::kCreate;
      if (random() % (routine ? 40 : 10) == 0 &&
          images.size() * kSteps <= kMaxImages * static_cast<size_t>(clock_)) {
        images.push_back({folder / Cat("image", images.size()), durable, clock_});
        disk.CopyAsAfterPowerLoss(folder / "live", images.back().path, random);
      }
      return FaultyDisk::Outcome::kWorks;
    });
    for (int64_t step = 1; step <= kSteps; ++step) {
      clock_ = step;
      RaiseIfError(RunStep(*db, seed, step));
      if (step % 97 == 0) RaiseIfError(db->Sync());
      if (GetParam() == Fsync::kAlways || step % 97 == 0) durable = step;
      if (step % 170 == 0) RaiseIfError(db->Compact());
      if (step == 400) {
        db.reset();
        db = Open(folder / "live", hooks);
      }
    }
    disk.SetHook(nullptr);
    return images;
  }

  void Recover(Image& image) {
    clock_ = image.begun;
    const std::unique_ptr<Db> db = Open(image.path);
    image.recovered = LastStep(*db);
    // Filters run on what was recovered, to show that no live row is taken for garbage.
    if (image.begun % 2 == 0) RaiseIfError(db->Compact());
    image.contents = Contents(*db);
  }

  std::atomic<int64_t> clock_ = 0;
};

TEST_P(PowerLoss, LeavesAPrefixOfTheHistoryWithAllThatWasSynced) {
  size_t cuts = 0;
  for (int seed = 1; seed <= Rounds(2) && !HasFailure(); ++seed) {
    SCOPED_TRACE(Cat("seed ", seed));
    const ScratchDirectory scratch;
    std::vector<Image> images = RunAndCutPower(seed, scratch.path());
    for (Image& image : images) Recover(image);
    std::ranges::sort(images, {}, &Image::recovered);

    clock_ = 0;
    const std::unique_ptr<Db> intact = Open(scratch.path() / "intact", {.sweep = false});
    int64_t step = 0;
    for (const Image& image : images) {
      ASSERT_GE(image.recovered, image.durable);
      ASSERT_LE(image.recovered, image.begun);
      while (step < image.recovered) ASSERT_OK(RunStep(*intact, seed, clock_ = ++step));
      clock_ = image.begun;
      ASSERT_EQ(image.contents, Contents(*intact)) << "after step " << step;
    }
    cuts += images.size();
  }
  EXPECT_GT(cuts, 20);
  std::cout << cuts << " power cuts\n";
}

using PowerLossInRestore = PowerLoss;

// A restore builds its database apart, and renames it into place after its last call to the disk.
TEST_F(PowerLossInRestore, LeavesTheOldDataDuringARestoreAndTheNewAfterIt) {
  size_t cuts = 0;
  for (int seed = 1; seed <= Rounds(1) && !HasFailure(); ++seed) {
    SCOPED_TRACE(Cat("seed ", seed));
    const ScratchDirectory scratch;
    const fs::path live = scratch.path() / "live";
    const fs::path dump = scratch.path() / "dump";
    std::unique_ptr<Db> db = Open(live);
    for (clock_ = 1; clock_ < 60; ++clock_) ASSERT_OK(RunStep(*db, seed, clock_));
    ASSERT_OK(Dump(*db, dump));
    const auto dumped = Contents(*db);
    ASSERT_OK(RunStep(*db, seed, clock_));
    const auto before = Contents(*db);
    db.reset();

    FaultyDisk disk;
    std::mt19937_64 random(seed);
    std::vector<std::pair<fs::path, bool>> images;
    const fs::path staged = store::Directory::StagingFolder(live) / "next";
    disk.SetHook([&](Call /*call*/, const fs::path& /*file*/) {
      if (random() % 30 == 0) {
        const fs::path image = scratch.path() / Cat("image", images.size());
        fs::copy(live, image);
        fs::copy(store::Directory::DataFolder(live), store::Directory::DataFolder(image));
        disk.CopyAsAfterPowerLoss(staged, store::Directory::StagingFolder(image) / "next", random);
        images.emplace_back(image, false);
      }
      return FaultyDisk::Outcome::kWorks;
    });
    ASSERT_OK(RestoreWith(live, dump,
                          {.existing = RestoreOptions::Existing::kReplace,
                           .database = {.clock = [this] { return TimeOfStep(clock_); }}},
                          disk.file_system()));
    for (int late = 0; late < 3; ++late) {
      images.emplace_back(scratch.path() / Cat("late", late), true);
      disk.CopyAsAfterPowerLoss(staged, images.back().first, random);
    }
    for (const auto& [image, restored] : images) {
      ASSERT_EQ(Contents(*Open(image)), restored ? dumped : before) << image;
    }
    cuts += images.size();
  }
  std::cout << cuts << " power cuts around restores\n";
}

INSTANTIATE_TEST_SUITE_P(Policies, PowerLoss, testing::Values(Fsync::kAlways, Fsync::kEverySecond),
                         [](const auto& policy) {
                           return policy.param == Fsync::kAlways ? "Always" : "EverySecond";
                         });

}  // namespace
}  // namespace scoria::test
