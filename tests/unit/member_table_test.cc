// Hashes and sets: what a transcript cannot say.

#include <map>
#include <random>
#include <set>

#include "support/db_fixture.h"
#include "types/hash_value.h"
#include "types/set_value.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;
using store::Family;
using StringSet = std::set<std::string>;

class MemberTableTest : public DbTest {
 protected:
  template <class Value>
  void Inspect(std::string_view key, absl::FunctionRef<void(const Value&)> look) {
    Edit edit(store(), {.keys = Names(&key, 1)});
    look(Must(Value::Open(edit, key)));
  }
  template <class Value>
  void Verify(std::string_view key) {
    Inspect<Value>(key, [](const Value& value) { EXPECT_OK(value.Verify()); });
  }

  static std::vector<std::string> Numbered(int from, int to, int step = 1) {
    std::vector<std::string> names;
    for (int number = from; number < to; number += step) names.push_back(Cat("m", number));
    return names;
  }
  template <class Strings>
  static std::vector<std::string_view> Views(const Strings& names) {
    return {names.begin(), names.end()};
  }
  static StringSet Distinct(const std::vector<std::string>& names) {
    StringSet distinct(names.begin(), names.end());
    EXPECT_EQ(distinct.size(), names.size());
    return distinct;
  }
  void FillHash(const std::vector<std::string>& names, const Expiry& expiry = {}) {
    std::vector<NameValue> fields;
    fields.reserve(names.size());
    for (const std::string& name : names) fields.emplace_back(name, name);
    ASSERT_OK(db->HSetEx("h", fields, {.expiry = expiry}));
  }

  // Draws `count` at a time from "s", and expects a chi-squared within six deviations.
  void ExpectFairDraws(int64_t count) {
    std::map<std::string, int> hits;
    for (const std::string& member : Must(db->SMembers("s"))) hits[member] = 0;
    const auto size = static_cast<double>(hits.size());
    double draws = 0;
    while (draws < 20 * size) {
      ASSERT_OK(db->SRandMemberEach("s", count, [&](std::string_view member) {
        ++hits.at(std::string(member));
        ++draws;
        return true;
      }));
    }
    double chi_squared = 0;
    for (const auto& [member, seen] : hits) chi_squared += std::pow(seen - draws / size, 2);
    EXPECT_LT(chi_squared / (draws / size), size + 6 * std::sqrt(2 * size)) << "count " << count;
  }
};

TEST_F(MemberTableTest, HashFollowsModelThroughExpiryAndReopening) {
  struct Field {
    std::string value;
    std::optional<Deadline> deadline;
  };
  std::map<std::string, Field> model;
  std::mt19937 random(7);
  std::set<bool> forms;
  for (int step = 0; step < 1200; ++step) {
    SCOPED_TRACE(step);
    const bool growing = step / 200 % 2 == 0;
    const int first = static_cast<int>(random() % 300);
    const std::vector<std::string> names = Numbered(first, first + 1 + random() % 20);
    const std::chrono::milliseconds ttl(1 + random() % 300);
    const unsigned action = random() % 10;
    if (action < (growing ? 6 : 1)) {
      const bool expires = action % 2 == 0;
      FillHash(names, expires ? Expiry(ttl) : Expiry());
      for (const std::string& name : names) {
        model[name] = {name, expires ? std::optional(Now() + ttl) : std::nullopt};
      }
    } else if (action < 8) {
      uint64_t erased = 0;
      for (const std::string& name : names) erased += model.erase(name);
      ASSERT_EQ(Must(db->HDel("h", Views(names))), erased);
    } else {
      ASSERT_OK(action == 8 ? db->HExpire("h", Views(names), ttl).status()
                            : db->HPersist("h", Views(names)).status());
      for (const std::string& name : names) {
        if (!model.contains(name)) continue;
        model[name].deadline = action == 8 ? std::optional(Now() + ttl) : std::nullopt;
      }
    }
    Advance(2ms);
    std::erase_if(model, [&](const auto& item) {
      return item.second.deadline && item.second.deadline <= Now();
    });
    if (step % 7 == 0) Sweep();
    if (step % 290 == 100) {
      ASSERT_OK(store().Compact());
    }
    if (step % 290 == 150) Reopen();
    ASSERT_EQ(Must(db->HLen("h")), model.size());
    if (step % 20 != 0) continue;
    Inspect<HashValue>("h", [&](const HashValue& hash) {
      EXPECT_OK(hash.Verify());
      if (!hash.empty()) forms.insert(hash.packed());
    });
    for (const auto& [name, field] : model) {
      ASSERT_EQ(Must(db->HGet("h", name)), field.value);
      ASSERT_EQ(Must(db->HTtl("h", {name}))[0].value().deadline, field.deadline);
    }
  }
  EXPECT_EQ(forms.size(), 2);
}

TEST_F(MemberTableTest, CompactionDropsExpiredFieldsAndEachIsCountedOutOnce) {
  FillHash(Numbered(0, 200));
  FillHash(Numbered(200, 500), 1s);
  ASSERT_EQ(StoredRows(Family::kHash), 500);
  Advance(1s);
  ASSERT_OK(store().Compact());
  EXPECT_EQ(StoredRows(Family::kHash), 200);

  Reopen();
  EXPECT_EQ(Must(db->HSet("h", "m300", "again")), 1);
  Sweep();
  EXPECT_EQ(Must(db->HLen("h")), 201);
  Verify<HashValue>("h");
  EXPECT_EQ(StoredRows(Family::kExpiry), 0);
}

TEST_F(MemberTableTest, SweeperRemovesFieldsInBatchesAndThenTheKey) {
  FillHash(Numbered(0, 3000), 1s);
  Advance(1s);
  Sweep();
  EXPECT_GT(StoredRows(Family::kHash), 0);
  EXPECT_LT(StoredRows(Family::kHash), 3000);
  for (int pass = 0; pass < 3; ++pass) Sweep();
  EXPECT_EQ(StoredRows(Family::kKeys), 0);
  EXPECT_EQ(Must(db->DbSize()), 0);
}

TEST_F(MemberTableTest, ReadFindsMoreExpiredFieldsThanOneCommandMayErase) {
  FillHash(Numbered(0, 17'000), 1s);
  FillHash(Numbered(0, 150), 1h);
  Advance(1s);
  EXPECT_EQ(Must(db->HGet("h", "m149")), "m149");
  EXPECT_EQ(Must(db->HGet("h", "m150")), std::nullopt);
  EXPECT_EQ(Must(db->HLen("h")), 150);
  Verify<HashValue>("h");
}

TEST_F(MemberTableTest, FieldDeadlinesFollowCopyAndRename) {
  FillHash(Numbered(0, 200));
  FillHash(Numbered(0, 50), 1s);
  ASSERT_OK(db->Copy("h", "copy"));
  ASSERT_OK(db->Rename("h", "renamed"));
  Advance(1s);
  Sweep();
  EXPECT_EQ(StoredRows(Family::kHash), 300);
  for (const std::string_view key : {"copy", "renamed"}) Verify<HashValue>(key);
}

TEST_F(MemberTableTest, ScanSurvivesRemovalsAndRebuilds) {
  ASSERT_OK(db->SAdd("s", Views(Numbered(0, 3000))));
  std::vector<std::string> seen;
  uint64_t cursor = 0;
  do {
    const SetPage page = Must(db->SScan("s", cursor, {.count = 50}));
    EXPECT_LT(page.cursor, uint64_t{1} << 53);
    seen.insert(seen.end(), page.members.begin(), page.members.end());
    ASSERT_OK(db->SRem("s", Views(page.members)));
    cursor = page.cursor;
  } while (cursor != 0);
  EXPECT_EQ(Distinct(seen), Distinct(Numbered(0, 3000)));
}

TEST_F(MemberTableTest, APageOfAScanIsBoundedWhateverItsCount) {
  const std::string large(1 << 20, 'v');
  for (const std::string& name : Numbered(0, 20)) {
    ASSERT_OK(db->HSet("h", name, large));
    ASSERT_OK(db->Set(name + large, "v"));
  }
  const auto count_in_pages = [](auto scan) {
    size_t total = 0;
    uint64_t cursor = 0;
    do {
      const auto [next, items] = Must(scan(cursor));
      EXPECT_LT(items.size(), 10);
      total += items.size();
      cursor = next;
    } while (cursor != 0);
    return total;
  };
  EXPECT_EQ(count_in_pages([&](uint64_t at) { return db->HScan("h", at, {.count = 1000}); }), 20);
  EXPECT_EQ(count_in_pages([&](uint64_t at) { return db->Scan(at, {.count = 1000}); }), 21);
}

TEST_F(MemberTableTest, DrawsAreFair) {
  ASSERT_OK(db->SAdd("s", Views(Numbered(0, 100))));
  for (const int64_t count : {1, 5, -5}) ExpectFairDraws(count);
  ASSERT_OK(db->SAdd("s", Views(Numbered(100, 600))));
  // Leaves the survivors in one third of the range of hashes.
  ASSERT_OK(db->SRem("s", Views(Must(db->SScan("s", 0, {.count = 400})).members)));
  for (const int64_t count : {2, -1, 20, -500}) ExpectFairDraws(count);
}

TEST_F(MemberTableTest, TooManyRepeatedDrawsAreRefused) {
  ASSERT_OK(db->SAdd("s", {"a"}));
  const auto first_only = [](std::string_view) { return false; };
  EXPECT_OK(db->SRandMemberEach("s", -10'000'000, first_only));
  EXPECT_TRUE(absl::IsOutOfRange(db->SRandMemberEach("s", -10'000'001, first_only)));
}

TEST_F(MemberTableTest, PopsTakeEachMemberOnceAndTheRestIsRepacked) {
  ASSERT_OK(db->SAdd("s", Views(Numbered(0, 18'000))));
  ASSERT_OK(db->Expire("s", 1h));
  std::vector<std::string> popped;
  for (const uint64_t count : {17'000, 1, 9, 900, 80}) {
    const std::vector<std::string> batch = Must(db->SPop("s", count));
    ASSERT_EQ(batch.size(), count);
    popped.insert(popped.end(), batch.begin(), batch.end());
    Verify<SetValue>("s");
  }
  Inspect<SetValue>("s", [](const SetValue& set) { EXPECT_TRUE(set.packed()); });
  EXPECT_EQ(Must(db->Ttl("s")).value().left, 1h);
  for (const std::string& member : Must(db->SPop("s", 99))) popped.push_back(member);
  EXPECT_EQ(Distinct(popped), Distinct(Numbered(0, 18'000)));
  EXPECT_EQ(Must(db->Exists({"s"})), 0);
}

TEST_F(MemberTableTest, AlgebraAgreesWithStdForEveryPairOfForms) {
  const std::map<std::string, StringSet> sets = {{"none", {}},
                                                 {"packed", Distinct(Numbered(0, 300, 5))},
                                                 {"spread", Distinct(Numbered(0, 450, 3))},
                                                 {"large", Distinct(Numbered(100, 5200, 2))}};
  for (const auto& [key, members] : sets) ASSERT_OK(db->SAdd(key, Views(members)));
  for (const auto& [a, of_a] : sets) {
    for (const auto& [b, of_b] : sets) {
      SCOPED_TRACE(Cat(a, " with ", b));
      StringSet both;
      StringSet either = of_b;
      StringSet first_only;
      for (const std::string& member : of_a) {
        (either.insert(member).second ? first_only : both).insert(member);
      }
      EXPECT_EQ(Distinct(Must(db->SInter({a, b}))), both);
      EXPECT_EQ(Distinct(Must(db->SUnion({a, b}))), either);
      EXPECT_EQ(Must(db->SDiffStore("out", {a, b})), first_only.size());
      EXPECT_EQ(Distinct(Must(db->SMembers("out"))), first_only);
      Verify<SetValue>("out");
    }
  }
}

TEST_F(MemberTableTest, StoredResultThatSpillsReplacesItsOwnSource) {
  std::vector<std::string> names = Numbered(0, 3000);
  for (std::string& name : names) name.resize(2000, '.');
  ASSERT_OK(db->SAdd("s", Views(names)));
  ASSERT_OK(db->SAdd("t", {"extra"}));
  EXPECT_EQ(Must(db->SUnionStore("s", {"s", "t"})), 3001);
  Reopen();
  Verify<SetValue>("s");
  EXPECT_EQ(Must(db->SCard("s")), 3001);
}

// RocksDB opens only its first 16 tables at the start. A read that it confines to the cache reports
// an empty value for any key in the others, and a set's rows are empty values.
TEST_F(MemberTableTest, ReadThatMayNotWaitInventsNoMemberAfterReopening) {
  for (int round = 0; round < 3; ++round) {
    const std::vector<std::string> names = Numbered(round * 600, (round + 1) * 600);
    ASSERT_OK(db->SAdd("s", Views(names)));
    ASSERT_OK(db->RPush("l", Views(names)));
    FillHash(names, 1h);
    ASSERT_OK(store().Flush());
  }
  Reopen();
  ASSERT_EQ(Must(db->SCard("s")), 1800);
  const Context hurried{.instance = db->state().instance.get(), .may_wait = false};
  const absl::StatusOr<bool> found = Sets(hurried).SIsMember("s", "absent");
  EXPECT_TRUE(found.ok() ? !*found : IsWouldBlock(found.status()));
}

TEST_F(MemberTableTest, VerifyNoticesAMissingRow) {
  ASSERT_OK(db->SAdd("s", Views(Numbered(0, 200))));
  Inspect<SetValue>("s", [](const SetValue& set) {
    set.rows().Erase(set.rows().KeyOf("m7"));
    EXPECT_TRUE(absl::IsDataLoss(set.Verify()));
  });
}

}  // namespace
}  // namespace scoria::test
