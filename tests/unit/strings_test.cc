// The three stored forms of a string, through the commands for strings, bitmaps and HyperLogLogs.

#include <random>

#include "store/engine.h"
#include "support/db_fixture.h"
#include "types/string_value.h"

namespace scoria::test {
namespace {

using store::Family;

class StringsTest : public DbTest {
 protected:
  absl::Status Verify(std::string_view key) {
    return Read(db->state().context, {key},
                [&](Edit& edit) { return StringValue(Entry(edit, key)).Verify(); });
  }

  // Adds e0, e1 and so on.
  bool AddElements(std::string_view key, int count) {
    std::vector<std::string> names;
    names.reserve(count);
    for (int number = 0; number < count; ++number) names.push_back("e" + std::to_string(number));
    return Must(db->PfAdd(key, std::vector<std::string_view>(names.begin(), names.end())));
  }
};

TEST_F(StringsTest, FollowsAModelThroughChunksAndReopening) {
  std::mt19937 random(11);
  std::string model;
  for (int step = 0; step < 300; ++step) {
    SCOPED_TRACE(step);
    const size_t scale = size_t{1} << (random() % 20);
    const std::string bytes(1 + random() % std::min<size_t>(scale, 80'000),
                            static_cast<char>(random()));
    const size_t offset = random() % scale;
    if (const uint64_t action = random() % 6; action == 0) {
      ASSERT_OK(db->Set("s", model = bytes));
    } else if (action == 1) {
      ASSERT_EQ(Must(db->Append("s", bytes)), (model += bytes).size());
    } else if (action == 2) {
      ASSERT_OK(db->BitOp(BitOperator::kOr, "s", {"s", "missing"}));
    } else {
      ASSERT_OK(db->SetRange("s", offset, bytes));
      model.resize(std::max(model.size(), offset + bytes.size()));
      model.replace(offset, bytes.size(), bytes);
    }
    if (step % 100 == 99) Reopen();
    if (step % 23 == 22) Crash();
    ASSERT_OK(Verify("s"));
    ASSERT_TRUE(Must(db->Get("s")).value_or("") == model);
  }
}

TEST_F(StringsTest, ALargeValueSkipsTheJournalAndSurvivesACrashWithItsEdits) {
  std::string value(100'000, 'a');
  ASSERT_OK(db->Set("s", value));
  const store::Rocks& rocks = *store().engine().rocks;
  const store::Range last_group{.family = Family::kJournal, .owner = 0, .reverse = true};
  EXPECT_LT(store::Rocks::Iterator(rocks, last_group, {}).value().size(), 1000U);

  // One chunk is edited in the group that makes it, and one in a later group.
  ASSERT_OK(db->Batch([&](Commands& batch) {
    batch.Set("t", value).IgnoreError();
    return batch.SetRange("t", 5, "b").status();
  }));
  ASSERT_OK(db->Append("t", "c"));
  Crash();
  EXPECT_TRUE(Must(db->Get("s")) == value);
  value[5] = 'b';
  EXPECT_TRUE(Must(db->Get("t")) == value + 'c');
}

TEST_F(StringsTest, TheLastBitStoresOneChunk) {
  constexpr uint64_t kLast = Bitmaps::kMaxBitOffset;
  EXPECT_FALSE(Must(db->SetBit("a", kLast, true)));
  EXPECT_EQ(StoredRows(Family::kChunks), 1U);
  EXPECT_EQ(Must(db->StrLen("a")), StringValue::kMaxSize);
  EXPECT_EQ(Must(db->BitPos("a", true)), kLast);
  EXPECT_FALSE(db->SetBit("a", kLast + 1, true).ok());
  const BitFieldOp beyond{.action = BitFieldOp::Action::kSet, .width = 2, .offset = kLast};
  EXPECT_FALSE(db->BitField("a", {beyond}).ok());

  ASSERT_OK(db->SetBit("b", 5, true));
  EXPECT_EQ(Must(db->BitOp(BitOperator::kXor, "c", {"a", "b"})), StringValue::kMaxSize);
  EXPECT_EQ(Must(db->BitCount("c")), 2U);
  EXPECT_EQ(StoredRows(Family::kChunks), 3U);
  EXPECT_OK(Verify("c"));
}

TEST_F(StringsTest, LcsRefusesLongStrings) {
  ASSERT_OK(db->Set("a", std::string(11'584, 'x')));
  ASSERT_OK(db->Set("b", std::string(11'585, 'x')));
  EXPECT_EQ(Must(db->Lcs("a", "a")).bytes.size(), 11'584U);
  EXPECT_TRUE(absl::IsResourceExhausted(db->Lcs("b", "b").status()));
}

TEST_F(StringsTest, ADenseHyperLogLogIsOneRowAndStillAString) {
  ASSERT_TRUE(AddElements("h", 10'000));
  EXPECT_EQ(StoredRows(Family::kHll), 1U);
  Reopen();
  EXPECT_OK(Verify("h"));
  EXPECT_EQ(Must(db->PfCount({"h"})), 9973U);
  const std::string bytes = Must(db->Get("h")).value_or("");
  ASSERT_OK(db->Set("copy", bytes));
  EXPECT_FALSE(AddElements("copy", 10'000));

  ASSERT_OK(db->SetRange("h", 15, "\x80"));
  EXPECT_OK(Verify("h"));
  EXPECT_EQ(Must(db->PfCount({"h"})), 9973U);
  EXPECT_TRUE(Must(db->Get("h")) == bytes);
  ASSERT_OK(db->Append("h", "x"));
  EXPECT_TRUE(IsWrongType(db->PfCount({"h"}).status()));
}

TEST_F(StringsTest, WritesThatChangeNothingStageNothing) {
  AddElements("sparse", 100);
  AddElements("dense", 5000);
  ASSERT_OK(db->SetBit("bits", 100'000, true));
  const auto latest_write = [&] {
    return Must(ReadEverything(db->state().context, [](Edit& edit) {
      return absl::StatusOr<store::Ticket>(edit.Seen());
    }));
  };
  const store::Ticket before = latest_write();
  EXPECT_FALSE(AddElements("sparse", 100));
  EXPECT_FALSE(AddElements("dense", 5000));
  EXPECT_TRUE(Must(db->SetBit("bits", 100'000, true)));
  EXPECT_EQ(latest_write(), before);
  EXPECT_TRUE(AddElements("sparse", 101));
  EXPECT_GT(latest_write(), before);
}

TEST_F(StringsTest, DamagedHyperLogLogsFailAndStayAsTheyAre) {
  AddElements("h", 300);
  const std::string intact = Must(db->Get("h")).value_or("");
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 200; ++round) {
    std::string bytes = intact;
    bytes[16 + random() % (bytes.size() - 16)] = static_cast<char>(random());
    if (round % 2 == 0) bytes.resize(16 + random() % (bytes.size() - 16));
    ASSERT_OK(db->Set("h", bytes));
    const absl::Status counted = db->PfCount({"h"}).status();
    if (counted.ok()) continue;
    ++refused;
    EXPECT_TRUE(MessageOf(counted).starts_with("INVALIDOBJ"));
    EXPECT_EQ(db->PfMerge("h", {}), counted);
    // An addition looks no further than its own register, so it may succeed.
    if (!db->PfAdd("h", {"a", "b", "c", "d"}).ok()) {
      EXPECT_EQ(Must(db->Get("h")), bytes);
    }
  }
  EXPECT_GT(refused, 150);
}

}  // namespace
}  // namespace scoria::test
