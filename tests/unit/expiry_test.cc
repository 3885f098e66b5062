// Deadlines, the sweeper, and what compaction drops.

#include <gmock/gmock.h>

#include <thread>

#include "store/engine.h"
#include "support/db_fixture.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;
using store::Family;

class ExpiryTest : public DbTest {
 protected:
  // Long enough to own chunk rows.
  const std::string long_value = std::string(100'000, 'x');
  int64_t CountedKeys() { return store().keyspaces()[0].keys; }
};

TEST_F(ExpiryTest, AKeyLivesUntilItsDeadline) {
  ASSERT_OK(db->Set("k", "v", {.expiry = 10s}));
  Advance(9999ms);
  EXPECT_EQ(Must(db->Ttl("k"))->left, 1ms);
  EXPECT_EQ(Must(db->DbSize()), 1);
  Advance(1ms);
  EXPECT_EQ(Must(db->DbSize()), 0);
  EXPECT_EQ(Must(db->Get("k")), std::nullopt);
  EXPECT_EQ(Must(db->DbSize()), 0);
}

TEST_F(ExpiryTest, TheFilterDropsExpiredKeysAndTheSweeperCountsThemOutOnce) {
  ASSERT_OK(db->Set("short", "v", {.expiry = 1s}));
  ASSERT_OK(db->Set("long", long_value, {.expiry = 1s}));
  ASSERT_OK(db->Set("again", "v", {.expiry = 1s}));
  ASSERT_OK(db->Set("later", "v", {.expiry = 1h}));
  EXPECT_EQ(StoredRows(Family::kKeys), 4);
  Advance(2s);
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kKeys), 1);
  EXPECT_EQ(CountedKeys(), 4) << "the sweeper should not have run";

  Reopen();
  ASSERT_OK(db->Set("again", "new"));
  EXPECT_EQ(Must(db->DbSize()), 2);
  Sweep();
  EXPECT_EQ(CountedKeys(), 2);
  EXPECT_EQ(Must(db->Get("again")), "new");
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kChunks), 0);
  EXPECT_EQ(StoredRows(Family::kExpiry), 1);
}

TEST_F(ExpiryTest, TheFilterDropsTheRowsOfDeletedAndOverwrittenValues) {
  for (const char* key : {"deleted", "overwritten", "renamed"}) ASSERT_OK(db->Set(key, long_value));
  const size_t rows_each = StoredRows(Family::kChunks) / 3;
  ASSERT_OK(db->Del({"deleted"}));
  ASSERT_OK(db->Set("overwritten", "v"));
  ASSERT_OK(db->Rename("renamed", "kept"));
  EXPECT_EQ(StoredRows(Family::kChunks), 3 * rows_each);
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kChunks), rows_each);
  Reopen();
  EXPECT_EQ(Must(db->Get("kept")), long_value);
}

TEST_F(ExpiryTest, AFlushedDatabaseGoesButWhatLeftItStays) {
  for (const char* key : {"flushed", "moved", "copied"}) {
    ASSERT_OK(db->Set(key, long_value, {.expiry = 1h}));
  }
  const size_t rows_each = StoredRows(Family::kChunks) / 3;
  ASSERT_OK(db->Move("moved", 1));
  ASSERT_OK(db->Copy("copied", "copied", {.db = 1}));
  ASSERT_OK(db->FlushDb());
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kKeys), 2);
  EXPECT_EQ(StoredRows(Family::kExpiry), 2);
  EXPECT_EQ(StoredRows(Family::kChunks), 2 * rows_each);
  Reopen();
  EXPECT_THAT(Must(Must(db->Select(1))->MGet({"moved", "copied"})), testing::Each(long_value));
}

TEST_F(ExpiryTest, ALiftedDeadlineSurvivesTheFilter) {
  ASSERT_OK(db->Set("kept", long_value, {.expiry = 1s}));
  ASSERT_OK(db->Set("gone", "v", {.expiry = 2s}));
  ASSERT_OK(store().Flush());
  ASSERT_OK(db->Persist("kept"));
  Advance(5s);
  ASSERT_OK(db->Compact());
  Sweep();
  Reopen();
  EXPECT_EQ(Must(db->Get("kept")), long_value);
  EXPECT_EQ(CountedKeys(), 1);
}

TEST_F(ExpiryTest, TheFilterSparesWhatASnapshotCanSee) {
  ASSERT_OK(db->Set("expiring", "v", {.expiry = 1s}));
  ASSERT_OK(db->Set("deleted", long_value));
  const auto snapshot = Must(store().TakeSnapshot());
  Advance(2s);
  ASSERT_OK(db->Del({"deleted"}));
  ASSERT_OK(db->Compact());
  Context past = db->state().context;
  past.snapshot = snapshot.get();
  EXPECT_EQ(Must(Strings(past).Get("expiring")), "v");
  EXPECT_EQ(Must(Strings(past).Get("deleted")), long_value);
}

TEST_F(ExpiryTest, TheClockNeverRunsBelowWhatCompactionDropped) {
  ASSERT_OK(db->Set("k", "v", {.expiry = 1s}));
  const Deadline deadline = Now() + 1s;
  Advance(24h);
  ASSERT_OK(db->Compact());
  Advance(-48h);
  Reopen();
  EXPECT_EQ(store().Now(), deadline.time_since_epoch().count());
  EXPECT_EQ(Must(db->DbSize()), 0);
}

TEST_F(ExpiryTest, TheSweeperFindsKeysInEveryDatabaseWithNoLookup) {
  hooks.sweep = true;
  Reopen();
  const std::unique_ptr<Db> other = Must(db->Select(7));
  for (int key = 0; key < 300; ++key) {
    ASSERT_OK(db->Set(std::to_string(key), "v", {.expiry = 1ms * (1 + key % 3)}));
    ASSERT_OK(other->Set(std::to_string(key), "v", {.expiry = 5ms}));
  }
  ASSERT_OK(db->Set("later", "v", {.expiry = 1h}));
  ASSERT_OK(db->SwapDb(7, 9));
  Advance(1s);
  while (CountedKeys() != 1 || store().keyspaces()[9].keys != 0) std::this_thread::sleep_for(5ms);
  EXPECT_EQ(store().engine().keys_expired, 600);
  EXPECT_EQ(store().keyspaces()[0].expiring, 1);
}

}  // namespace
}  // namespace scoria::test
