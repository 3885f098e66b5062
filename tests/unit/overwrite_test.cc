// SET of a long string that is not in memory, which reads a header row in place of the old record.

#include <random>
#include <thread>

#include "api/check.h"
#include "store/engine.h"
#include "support/db_fixture.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;
using store::Family;

class OverwriteTest : public DbTest {
 protected:
  const std::string long_value = std::string(store::kMinHeadedBytes, 'a');

  void ExpectClean() {
    db.reset();
    const auto fail = [](std::string_view line) { ADD_FAILURE() << line; };
    EXPECT_OK(Check(scratch.path() / "db", {options, /*repair=*/false, fail}));
    Reopen();
  }
};

TEST_F(OverwriteTest, LeavesTheOldRecordUnread) {
  ASSERT_OK(db->Set("k", long_value, {.expiry = 5s}));
  Reopen();
  EXPECT_FALSE(Must(db->Set("k", long_value, {.when = When::kIfAbsent})));
  EXPECT_FALSE(store().engine().cache.Peek({Family::kKeys, store().KeyspaceOf(0), "k"}));

  EXPECT_TRUE(Must(db->Set("k", long_value + "b", {.expiry = KeepTtl()})));
  EXPECT_EQ(Must(db->Ttl("k")).value_or(Lifetime()).deadline, Now() + 5s);
  Reopen();
  EXPECT_EQ(Must(db->GetSet("k", long_value)), long_value + "b");
  EXPECT_EQ(Must(db->DbSize()), 1U);
  EXPECT_EQ(StoredRows(Family::kExpiry), 0U);
  ASSERT_OK(db->Del({"k"}));
  EXPECT_EQ(StoredRows(Family::kHeaders), 0U);
}

TEST_F(OverwriteTest, ShortValuesOverLongOnesGiveTheSpaceBack) {
  options.memory = Options::kMinMemory;
  options.fsync = Fsync::kEverySecond;
  hooks.sweep = true;
  Reopen();
  std::mt19937 random(1);
  std::string noise(10'000, '\0');
  std::ranges::generate(noise, [&] { return static_cast<char>(random()); });
  for (int key = 0; key < 1000; ++key) ASSERT_OK(db->Set(Cat(key), noise));
  ASSERT_OK(db->Compact());
  const auto stored = [&] {
    return store().engine().rocks->ApproximateBytes(Family::kKeys, 0, 1000);
  };
  ASSERT_GT(stored(), 9'000'000);
  Reopen();
  for (int key = 0; key < 1000; ++key) ASSERT_OK(db->Set(Cat(key), "x"));
  for (int tries = 0; tries < 600 && stored() > 1'000'000; ++tries) {
    std::this_thread::sleep_for(100ms);
  }
  EXPECT_LT(stored(), 1'000'000);
}

TEST_F(OverwriteTest, IgnoresAHeaderRowThatOutlivedItsRecord) {
  ASSERT_OK(db->Set("k", long_value, {.expiry = 1s}));
  Advance(2s);
  store().engine().sweeper.AdvanceHorizon();
  ASSERT_OK(store().Flush());
  ASSERT_OK(store().engine().rocks->Compact(Family::kKeys, 0, store().KeyspaceOf(0)));
  ASSERT_EQ(StoredRows(Family::kKeys), 0U);
  ASSERT_EQ(StoredRows(Family::kHeaders), 1U);
  Reopen();
  Sweep();
  ASSERT_OK(db->Set("k", "short"));
  Reopen();

  EXPECT_FALSE(Must(db->Set("k", long_value, {.when = When::kIfAbsent})));
  EXPECT_EQ(Must(db->Get("k")), "short");
  EXPECT_EQ(Must(db->DbSize()), 1U);
  ExpectClean();
}

TEST_F(OverwriteTest, KeepsCountsAndIndexesThroughEveryKindOfChange) {
  std::mt19937 random(5);
  const std::string sizes[] = {"v", long_value.substr(1), long_value, std::string(20'000, 'z')};
  for (int step = 0; step < 1500; ++step) {
    const std::string key = Cat(random() % 12);
    const std::string other = Cat(random() % 12);
    const std::string& value = sizes[random() % std::size(sizes)];
    const std::vector<std::string_view> commands[] = {
        {"SET", key, value},      {"SET", key, value, "PX", "300"},
        {"SET", key, long_value}, {"SET", key, value, "KEEPTTL"},
        {"MSET", key, value},     {"SET", key, value, "PXAT", "1"},
        {"APPEND", key, "x"},     {"SETRANGE", key, "600", "x"},
        {"PEXPIRE", key, "200"},  {"PERSIST", key},
        {"RENAME", key, other},   {"COPY", key, other, "REPLACE"},
        {"SADD", key, value},     {"DEL", key},
    };
    db->Execute(commands[random() % std::size(commands)]).IgnoreError();
    Advance(10ms);
    if (step % 200 == 199) RaiseIfError(db->Compact());
    if (step % 50 == 49) ExpectClean();
  }
}

}  // namespace
}  // namespace scoria::test
