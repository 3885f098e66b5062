// Opening, transactions, threads and scans, through the public API.

#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "support/db_fixture.h"
#include "types/scan_cursors.h"
#include "util/status.h"

namespace scoria::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;

std::map<fs::path, fs::file_time_type> Listing(const fs::path& directory) {
  std::map<fs::path, fs::file_time_type> files;
  for (const auto& file : fs::recursive_directory_iterator(directory)) {
    files[file.path()] = file.last_write_time();
  }
  return files;
}

// The error of opening `directory`, which must be left as it was.
std::string Refusal(const fs::path& directory) {
  const auto before = Listing(directory);
  const absl::Status status = Db::Open(directory).status();
  EXPECT_EQ(Listing(directory), before);
  return std::string(status.message());
}

TEST_F(DbTest, RefusesADirectoryThatIsInUse) {
  EXPECT_THAT(Refusal(scratch.path() / "db"), HasSubstr("is in use"));
}

TEST_F(DbTest, RefusesADirectoryOfOtherFiles) {
  EXPECT_THAT(Refusal(scratch.path()), HasSubstr("is not a scoria database"));
}

TEST_F(DbTest, RefusesANewerFormat) {
  db.reset();
  std::ofstream(scratch.path() / "db" / "SCORIA") << "\x0a\x06scoria\x10\x02";
  EXPECT_THAT(Refusal(scratch.path() / "db"), HasSubstr("has format 2, which is newer"));
}

TEST_F(DbTest, DoesNotStartAfreshWhenItsDataIsMissing) {
  db.reset();
  fs::remove(scratch.path() / "db" / "data" / "CURRENT");
  EXPECT_THAT(std::string(Db::Open(scratch.path() / "db").status().message()),
              HasSubstr("CURRENT"));
}

TEST_F(DbTest, OpeningAgainAndAgainLeavesNoFilesBehind) {
  ASSERT_TRUE(db->Set("key", "value").ok());
  db.reset();
  const fs::path directory = scratch.path() / "db";
  const auto files_after_ten_visits = [&] {
    for (int visit = 0; visit < 10; ++visit) {
      EXPECT_EQ(ValueOrRaise(ValueOrRaise(Db::Open(directory))->Get("key")), "value");
    }
    return Listing(directory).size();
  };
  const size_t files = files_after_ten_visits();
  EXPECT_LE(files_after_ten_visits(), files);
}

TEST_F(DbTest, CreatesNothingUnlessAllowed) {
  const fs::path missing = scratch.path() / "missing";
  EXPECT_TRUE(absl::IsNotFound(Db::Open(missing, {.create_if_missing = false}).status()));
  EXPECT_TRUE(absl::IsInvalidArgument(Db::Open(missing, {.memory = 1}).status()));
  EXPECT_FALSE(fs::exists(missing));
}

TEST_F(DbTest, AFailedTransactionWritesNothing) {
  ASSERT_OK(db->Set("stock", "0", {.expiry = 1h}));
  const absl::Status sold = db->Transact({"stock", "sales"}, [](Transaction& txn) {
    EXPECT_EQ(Must(txn.IncrBy("sales", 1)), 1);
    EXPECT_TRUE(Must(txn.Persist("stock")));
    return Must(txn.IncrBy("stock", -1)) < 0 ? absl::AbortedError("sold out") : absl::OkStatus();
  });
  EXPECT_EQ(sold, absl::AbortedError("sold out"));
  EXPECT_EQ(Must(db->Get("stock")), "0");
  EXPECT_EQ(Must(db->Ttl("stock"))->left, 1h);
  EXPECT_EQ(Must(db->DbSize()), 1);
}

TEST_F(DbTest, AnExceptionInATransactionRollsBackAndUnlocks) {
  const auto body = [](Transaction& txn) -> absl::Status {
    EXPECT_OK(txn.Set("k", "v"));
    throw std::runtime_error("from the caller");
  };
  EXPECT_THROW(db->Transact({"k"}, body).IgnoreError(), std::runtime_error);
  EXPECT_EQ(Must(db->Get("k")), std::nullopt);
}

TEST_F(DbTest, ATransactionReportsMisuseAndGoesOn) {
  ASSERT_OK(db->Transact({"a"}, [&](Transaction& txn) {
    EXPECT_TRUE(absl::IsFailedPrecondition(db->Get("a").status()));
    EXPECT_TRUE(absl::IsFailedPrecondition(txn.FlushAll()));
    EXPECT_TRUE(absl::IsFailedPrecondition(txn.Set("b", "v").status()));
    return txn.Set("a", "v").status();
  }));
  EXPECT_THAT(Must(db->MGet({"a", "b"})), testing::ElementsAre("v", std::nullopt));
}

TEST_F(DbTest, TheClockStandsStillInATransaction) {
  ASSERT_OK(db->TransactAll([&](Transaction& txn) {
    EXPECT_OK(txn.Set("k", "v", {.expiry = 1ms}));
    Advance(1s);
    EXPECT_EQ(Must(txn.Get("k")), "v");
    return absl::OkStatus();
  }));
  EXPECT_EQ(Must(db->Get("k")), std::nullopt);
}

TEST_F(DbTest, ConcurrentTransfersKeepTheTotal) {
  const std::vector<std::string_view> accounts = {"a", "b", "c", "d"};
  const auto transfer = [&](size_t thread) {
    for (size_t round = 0; round < 300; ++round) {
      const std::string_view from = accounts[(thread + round) % 4];
      const std::string_view to = accounts[(thread + 3 * round + 1) % 4];
      const auto move_one = [&](Transaction& txn) {
        EXPECT_OK(txn.IncrBy(from, -1));
        return txn.IncrBy(to, 1).status();
      };
      EXPECT_OK(round % 10 == 0 ? db->TransactAll(move_one) : db->Transact({from, to}, move_one));
      EXPECT_OK(db->IncrBy("transfers", 1));
      int total = 0;
      for (const auto& balance : Must(db->MGet(accounts)))
        total += std::stoi(balance.value_or("0"));
      EXPECT_EQ(total, 0);
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (size_t thread = 0; thread < 4; ++thread) threads.emplace_back(transfer, thread);
    EXPECT_OK(store().Flush());
  }
  Reopen();
  EXPECT_EQ(Must(db->Get("transfers")), "1200");
}

class ScanTest : public DbTest {
 protected:
  ScanTest() {
    for (int key = 0; key < 500; ++key) {
      keys.insert("user:" + std::to_string(key));
      if (key == 250) RaiseIfError(store().Flush());
      EXPECT_OK(db->Set("user:" + std::to_string(key), "v"));
    }
  }
  std::set<std::string> keys;
};

TEST_F(ScanTest, MissesNothingWhileReturnedKeysAreDeleted) {
  std::set<std::string> seen;
  KeyPage page;
  do {
    page = Must(db->Scan(page.cursor, {.count = 7}));
    EXPECT_LT(page.cursor, uint64_t{1} << 53);
    for (const std::string& key : page.keys) {
      EXPECT_TRUE(seen.insert(key).second);
      EXPECT_EQ(Must(db->Del({key})), 1);
    }
  } while (page.cursor != 0);
  EXPECT_EQ(seen, keys);
}

TEST_F(ScanTest, APrefixCostsWhatItReturns) {
  const KeyPage page = Must(db->Scan(0, {.match = "user:42*", .count = 11}));
  EXPECT_EQ(page.cursor, 0);
  EXPECT_EQ(page.keys.size(), 11);
}

TEST_F(ScanTest, RandomKeyReachesAllOverTheKeyspace) {
  std::set<std::string> drawn;
  for (int draw = 0; draw < 1000; ++draw) drawn.insert(Must(db->RandomKey()).value());
  EXPECT_THAT(drawn, testing::IsSubsetOf(keys));
  EXPECT_GT(drawn.size(), 200);
}

TEST(ScanCursors, AFastScanDoesNotPushOutASlowOne) {
  ScanCursors cursors;
  const uint64_t slow = cursors.Issue("slow");
  for (size_t page = 0; page < 2 * ScanCursors::kCapacity; ++page) {
    ASSERT_EQ(cursors.Redeem(cursors.Issue("fast")), "fast");
  }
  for (size_t open = 1; open < ScanCursors::kCapacity; ++open) cursors.Issue("open");
  EXPECT_EQ(cursors.Redeem(slow), "slow");
  for (size_t open = 0; open < ScanCursors::kCapacity; ++open) cursors.Issue("open");
  EXPECT_EQ(cursors.Redeem(slow), "");
}

TEST(ScanCursors, LongKeysPushOutTheOldest) {
  ScanCursors cursors;
  const std::string key(ScanCursors::kMaxBytes / 4, 'k');
  const uint64_t oldest = cursors.Issue("oldest");
  for (int open = 0; open < 4; ++open) cursors.Issue(key);
  const uint64_t newest = cursors.Issue(key);
  EXPECT_EQ(cursors.Redeem(oldest), "");
  EXPECT_TRUE(cursors.Redeem(newest) == key);
}

}  // namespace
}  // namespace scoria::test
