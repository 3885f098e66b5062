#include "api/check.h"

#include <gmock/gmock.h>

#include "store/cursor.h"
#include "store/engine.h"
#include "support/db_fixture.h"
#include "types/run.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;
using store::ExpiryEntry;
using store::Family;
using store::Id;
using testing::HasSubstr;

constexpr int kLarge = 300;

class CheckTest : public DbTest {
 protected:
  CheckTest() {
    ExpectRuns({"SET", "plain", "v"});
    ExpectRuns({"SET", "fading", "v", "EX", "100"});
    for (int i = 1; i <= kLarge; ++i) {
      const std::string n = Cat(i);
      ExpectRuns({"RPUSH", "list", n});
      ExpectRuns({"SADD", "set", "m" + n});
      ExpectRuns({"HSET", "hash", n, n});
      ExpectRuns({"ZADD", "zset", n, n});
      ExpectRuns({"XADD", "stream", n, "f", n});
    }
    ExpectRuns({"HEXPIRE", "hash", "200", "FIELDS", "1", "7"});
  }

  void ExpectRuns(Names command) { EXPECT_OK(db->Execute(command)); }
  int64_t Number(Names command) { return Must(db->Execute(command)).integer; }

  void Plant(absl::FunctionRef<void(Edit&)> fault) {
    ASSERT_OK(WriteEverything(db->state().context, [&](Edit& edit) {
      fault(edit);
      return absl::OkStatus();
    }));
  }
  static Id IdOf(Edit& edit, std::string_view key) { return Entry(edit, key).header().id; }
  void DeleteFirstRow(std::string_view key, Family family) {
    Plant([&](Edit& edit) {
      store::Cursor rows(edit, {family, IdOf(edit, key)});
      ASSERT_TRUE(rows.Next());
      edit.Delete({family, IdOf(edit, key), rows.suffix()});
    });
  }

  CheckSummary RunCheck(bool repair) {
    db.reset();
    report.clear();
    const auto note = [&](std::string_view line) { report += Cat(line, "\n"); };
    const CheckSummary summary = Must(Check(scratch.path() / "db", {options, repair, note}));
    Reopen();
    return summary;
  }
  void ExpectClean() { EXPECT_EQ(RunCheck(false).found, 0) << report; }
  void ExpectFoundAndRepaired(const std::string& message) {
    EXPECT_GT(RunCheck(false).left, 0);
    EXPECT_THAT(report, HasSubstr(message));
    const CheckSummary repaired = RunCheck(true);
    EXPECT_GT(repaired.found, 0) << "a plain check changed the data";
    EXPECT_EQ(repaired.left, 0) << report;
    ExpectClean();
  }

  std::string report;
};

TEST_F(CheckTest, PassesASoundDatabase) {
  ExpectRuns({"COPY", "set", "copy", "DB", "3"});
  ExpectRuns({"MOVE", "list", "4"});
  ExpectRuns({"DEL", "zset"});
  ExpectRuns({"SWAPDB", "0", "3"});
  ExpectRuns({"FLUSHDB"});
  Crash();
  ExpectClean();
  EXPECT_EQ(RunCheck(false).keys, 6);
}

TEST_F(CheckTest, PassesWhatCompactionLeavesOfExpiredKeys) {
  ExpectRuns({"EXPIRE", "hash", "100"});
  ExpectRuns({"EXPIRE", "set", "100"});
  Advance(101s);
  ExpectClean();
  ASSERT_OK(db->Compact());
  ASSERT_EQ(StoredRows(Family::kKeys), 4);
  ExpectClean();
  ExpectRuns({"SET", "set", "again"});
  ExpectClean();
  Sweep();
  ExpectClean();
}

TEST_F(CheckTest, PassesWhatCompactionLeavesOfExpiredFields) {
  Advance(201s);
  ASSERT_OK(db->Compact());
  ExpectClean();
}

TEST_F(CheckTest, RecountsASet) {
  DeleteFirstRow("set", Family::kSet);
  ExpectFoundAndRepaired("key \"set\"");
  EXPECT_EQ(Number({"SCARD", "set"}), kLarge - 1);
}

TEST_F(CheckTest, IndexesFieldDeadlinesAgain) {
  DeleteFirstRow("hash", Family::kExpiry);
  ExpectFoundAndRepaired("key \"hash\"");
  Advance(201s);
  EXPECT_EQ(Number({"HLEN", "hash"}), kLarge - 1);
}

TEST_F(CheckTest, RebuildsTheMembersOfASortedSet) {
  DeleteFirstRow("zset", Family::kZSetMembers);
  ExpectFoundAndRepaired("key \"zset\"");
  for (int i = 1; i <= kLarge; ++i) EXPECT_EQ(Number({"ZRANK", "zset", Cat(i)}), i - 1);
}

TEST_F(CheckTest, DropsAStrayRowOfAStream) {
  Plant([](Edit& edit) { edit.Put({Family::kStream, IdOf(edit, "stream"), "\xff"}, Blob("x")); });
  ExpectFoundAndRepaired("key \"stream\"");
  EXPECT_EQ(Number({"XLEN", "stream"}), kLarge);
}

TEST_F(CheckTest, NamesWhatItCannotRepair) {
  DeleteFirstRow("list", Family::kList);
  EXPECT_EQ(RunCheck(true).left, 1);
  EXPECT_THAT(report, HasSubstr("not repaired: database 0, key \"list\""));
  ExpectRuns({"DEL", "list"});
  ExpectClean();
}

TEST_F(CheckTest, NamesARecordThatDoesNotDecode) {
  Plant([](Edit& edit) { edit.Put({Family::kKeys, edit.KeyspaceOf(0), "plain"}, Blob("\x10")); });
  EXPECT_EQ(RunCheck(true).left, 1);
  EXPECT_THAT(report, HasSubstr("key \"plain\""));
}

TEST_F(CheckTest, AddsAMissingExpiryEntry) {
  Plant([](Edit& edit) {
    const ExpiryEntry entry{Entry(edit, "fading").header().deadline, {}, "fading"};
    edit.Delete({Family::kExpiry, edit.KeyspaceOf(0), entry.Encode()});
  });
  ExpectFoundAndRepaired("key \"fading\"");
}

TEST_F(CheckTest, RemovesAStrayExpiryEntry) {
  Plant([](Edit& edit) {
    const ExpiryEntry entry{edit.now() + 5, {}, "plain"};
    edit.Put({Family::kExpiry, edit.KeyspaceOf(0), entry.Encode()}, Blob(Varint(0).view()));
  });
  ExpectFoundAndRepaired("key \"plain\"");
}

TEST_F(CheckTest, RecountsKeys) {
  Plant([](Edit& edit) { edit.tally().Of(edit.KeyspaceOf(0)).keys += 2; });
  ExpectFoundAndRepaired("counts 9 keys");
  EXPECT_EQ(Number({"DBSIZE"}), 7);
}

TEST_F(CheckTest, ListsALiveIdAgain) {
  Plant([](Edit& edit) {
    edit.Delete({Family::kSystem, store::kLiveTable, Big64(IdOf(edit, "set")).view()});
  });
  ExpectFoundAndRepaired("key \"set\"");
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kSet), kLarge);
}

TEST_F(CheckTest, RetiresALeakedId) {
  Plant([](Edit& edit) { edit.NewId(); });
  ExpectFoundAndRepaired("no key names it");
}

TEST_F(CheckTest, MovesTheNextIdPastLiveOnes) {
  Plant([](Edit& edit) {
    edit.Put({Family::kSystem, store::kLiveTable, Big64(999).view()}, Blob(Varint(999).view()));
  });
  ExpectFoundAndRepaired("would be given out again");
  EXPECT_GT(store().engine().committer->catalog().next_id, 999);
}

TEST_F(CheckTest, MovesTheNextIdPastRowsOfIdsThatWereLost) {
  Plant([](Edit& edit) { edit.Put({Family::kChunks, 999, Big64(0).view()}, Blob("left")); });
  ExpectFoundAndRepaired("would be given out again");
  EXPECT_GT(store().engine().committer->catalog().next_id, 999);
}

TEST_F(CheckTest, RemovesAWrongHeaderRow) {
  Plant([](Edit& edit) {
    edit.Put({Family::kHeaders, edit.KeyspaceOf(0), "gone"}, store::EncodeRecord({}, {}));
  });
  ExpectFoundAndRepaired("its header row differs");
  EXPECT_EQ(StoredRows(Family::kHeaders), 0U);
}

TEST_F(CheckTest, PartsTwoKeysThatShareAnId) {
  Plant([](Edit& edit) {
    const Entry set(edit, "set");
    Entry(edit, "twin").Save(set.header(), {set.body()});
  });
  ExpectFoundAndRepaired("key \"twin\": its id");
  ExpectRuns({"DEL", "twin"});
  ASSERT_OK(db->Compact());
  EXPECT_EQ(StoredRows(Family::kSet), kLarge);
}

}  // namespace
}  // namespace scoria::test
