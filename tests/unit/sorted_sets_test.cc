#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>
#include <set>

#include "support/db_fixture.h"
#include "types/sorted_set_builder.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using Members = std::vector<ScoredMember>;
using testing::ElementsAre;

class SortedSetsTest : public DbTest {
 protected:
  absl::Status WithEdit(absl::FunctionRef<absl::Status(Edit&)> body) {
    const Context context{.instance = db->state().instance.get()};
    return WriteEverything(context, body);
  }

  absl::Status Verify(std::string_view key) {
    return WithEdit([&](Edit& edit) { return Must(SortedSetValue::Open(edit, key)).Verify(); });
  }

  store::Id IdOf(std::string_view key) {
    store::Id id = 0;
    EXPECT_OK(WithEdit([&](Edit& edit) {
      id = Entry(edit, key).header().id;
      return absl::OkStatus();
    }));
    return id;
  }

  static std::string Name(int number, size_t padding = 0) {
    return Cat("m", number, std::string(padding, '.'));
  }

  // Members `first` to `end`, each scoring its number.
  void Fill(std::string_view key, int first, int end, size_t padding = 0) {
    ASSERT_OK(WithEdit([&](Edit& edit) {
      SortedSetBuilder builder(edit);
      for (int number = end; number-- > first;) builder.Add(Name(number, padding), number);
      builder.StoreResult(key, "fill");
      return absl::OkStatus();
    }));
  }
};

// What the set should hold.
class Model {
 public:
  void Put(const std::string& member, double score) {
    Erase(member);
    scores_[member] = score;
    ordered_.emplace(score, member);
  }
  bool Erase(const std::string& member) {
    const auto found = scores_.find(member);
    if (found == scores_.end()) return false;
    ordered_.erase({found->second, member});
    scores_.erase(found);
    return true;
  }
  Members Ranks(size_t first, size_t count) const {
    Members members;
    for (auto at = std::next(ordered_.begin(), first); members.size() < count; ++at) {
      members.push_back({at->second, at->first});
    }
    return members;
  }
  size_t size() const { return scores_.size(); }

 private:
  std::map<std::string, double> scores_;
  std::set<std::pair<double, std::string>> ordered_;
};

struct Workload {
  uint32_t seed;
  int members;
  int scores;
  // Shared by all members. With few scores it makes separators long, and so the tree tall.
  size_t prefix;
};

class SortedSetModelTest : public SortedSetsTest, public testing::WithParamInterface<Workload> {
 protected:
  size_t Below(size_t bound) { return random() % bound; }

  std::string AnyMember() {
    const int number = static_cast<int>(Below(GetParam().members));
    return std::string(GetParam().prefix, 'p') + Name(number, number % 97 == 0 ? 5000 : 0);
  }

  void Add() {
    const std::string member = AnyMember();
    const double score = static_cast<double>(Below(GetParam().scores)) - 2;
    ASSERT_OK(db->ZAdd("z", {{member, score}}));
    model.Put(member, score);
  }

  void Remove() {
    if (model.size() == 0) return;
    const size_t first = Below(model.size());
    const size_t most = Below(30) == 0 ? model.size() : 4;
    const size_t count = 1 + Below(std::min(most, model.size() - first));
    const Members doomed = model.Ranks(first, count);
    if (count == 1) {
      ASSERT_EQ(Must(db->ZRem("z", {doomed[0].member})), 1U);
    } else {
      const RankRange ranks{static_cast<int64_t>(first), static_cast<int64_t>(first + count - 1)};
      ASSERT_EQ(Must(db->ZRemRange("z", ranks)), count);
    }
    for (const ScoredMember& gone : doomed) model.Erase(gone.member);
  }

  void Check() {
    ASSERT_OK(Verify("z"));
    Members all = model.Ranks(0, model.size());
    ASSERT_TRUE(Must(db->ZRange("z", RankRange{})) == all);
    if (all.empty()) return;
    const size_t rank = Below(all.size());
    const ScoredMember probe = all[rank];
    ASSERT_EQ(Must(db->ZRank("z", probe.member)).value().rank, rank);
    std::erase_if(all, [&](const ScoredMember& other) { return other.score > probe.score; });
    ASSERT_EQ(Must(db->ZCount("z", ScoreRange{.max = probe.score})), all.size());
    std::ranges::reverse(all);
    all.erase(all.begin());
    ASSERT_TRUE(Must(db->ZRange("z", ScoreRange{.max = probe.score},
                                {.reverse = true, .offset = 1})) == all);
  }

  std::mt19937 random{GetParam().seed};
  Model model;
};

TEST_P(SortedSetModelTest, GrowsAndShrinksLikeTheModel) {
  options.fsync = Fsync::kEverySecond;
  for (int round = 0; round < 2; ++round) {
    Reopen();
    for (int step = 0; step < GetParam().members; ++step) {
      ASSERT_NO_FATAL_FAILURE(Add());
      if (step % 400 == 0) {
        ASSERT_NO_FATAL_FAILURE(Check());
      }
    }
    ASSERT_NE(IdOf("z"), 0U);
    ASSERT_OK(store().Compact());
    Reopen();
    for (int step = 0; model.size() > 0; ++step) {
      ASSERT_NO_FATAL_FAILURE(step % 3 == 0 ? Add() : Remove());
      if (step % 25 == 0) {
        ASSERT_NO_FATAL_FAILURE(Check());
      }
    }
    ASSERT_EQ(Must(db->Exists({"z"})), 0U);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SortedSetModelTest,
                         testing::Values(Workload{1, 300, 1000, 0}, Workload{2, 3000, 100'000, 30},
                                         Workload{3, 1500, 1, 200}, Workload{4, 500, 3, 2000}));

TEST_F(SortedSetsTest, ShrinkingGivesBackPagesAndThenPacks) {
  Fill("z", 0, 8000);
  const size_t pages = StoredRows(store::Family::kZSetScores);
  std::vector<std::string> doomed;
  for (int number = 0; number < 8000; ++number) {
    if (number % 40 != 0) doomed.push_back(Name(number));
  }
  ASSERT_OK(db->ZRem("z", std::vector<std::string_view>(doomed.begin(), doomed.end())));
  ASSERT_OK(Verify("z"));
  EXPECT_LT(StoredRows(store::Family::kZSetScores), pages / 8);
  while (Must(db->ZCard("z")) > 5) ASSERT_OK(db->ZPop("z", ZEnd::kMin));
  EXPECT_EQ(IdOf("z"), 0U);
  EXPECT_EQ(Must(db->ZScore("z", Name(7960))), 7960);
}

TEST_F(SortedSetsTest, ARebuildKeepsTheDeadline) {
  Fill("z", 0, 1000);
  ASSERT_OK(db->Expire("z", std::chrono::seconds(5)));
  const store::Id before = IdOf("z");
  EXPECT_EQ(Must(db->ZRemRange("z", RankRange{100, -101})), 800U);
  EXPECT_NE(IdOf("z"), before);
  EXPECT_OK(Verify("z"));
  Advance(std::chrono::seconds(5));
  EXPECT_EQ(Must(db->ZCard("z")), 0U);
}

TEST_F(SortedSetsTest, CombinesInputsThatOutgrowMemoryTables) {
  constexpr size_t kPadding = 4000;
  Fill("a", 0, 3000, kPadding);
  Fill("b", 2500, 6000, kPadding);
  int next = 0;
  ASSERT_OK(db->ZCombineEach(ZOperation::kUnion, {"a", "b"},
                             {.aggregate = ZCombineOptions::Aggregate::kMax},
                             [&](std::string_view member, double score) {
                               if (score != next || member != Name(next, kPadding)) return false;
                               ++next;
                               return true;
                             }));
  EXPECT_EQ(next, 6000);
  EXPECT_EQ(Must(db->ZCombineStore(ZOperation::kUnion, "a", {"a", "b"})), 6000U);
  Reopen();
  EXPECT_OK(Verify("a"));
  EXPECT_EQ(Must(db->ZScore("a", Name(2999, kPadding))), 2 * 2999);
  EXPECT_EQ(Must(db->ZInterCard({"a", "b"})), 3500U);
}

TEST_F(SortedSetsTest, TheBuilderFindsRepeatsInBothForms) {
  for (const int size : {3, 500}) {
    ASSERT_OK(WithEdit([&](Edit& edit) {
      SortedSetBuilder builder(edit, SortedSetBuilder::Members::kMayRepeat);
      for (int number = 0; number <= size; ++number) builder.Add(Name(number % size), number);
      EXPECT_EQ(builder.StoreResult("z", "fill"), static_cast<uint64_t>(size));
      EXPECT_TRUE(builder.saw_repeat());
      return absl::OkStatus();
    }));
    EXPECT_OK(Verify("z"));
  }
}

TEST_F(SortedSetsTest, RebuildMendsAMissingMemberRow) {
  Fill("z", 0, 500);
  const store::Id id = IdOf("z");
  ASSERT_OK(WithEdit([&](Edit& edit) {
    const MemberRows rows(edit, store::Family::kZSetMembers, id);
    rows.Erase(rows.KeyOf(Name(7)));
    return absl::OkStatus();
  }));
  EXPECT_TRUE(absl::IsDataLoss(Verify("z")));
  ASSERT_OK(WithEdit([&](Edit& edit) {
    Must(SortedSetValue::Open(edit, "z")).Rebuild();
    return absl::OkStatus();
  }));
  EXPECT_OK(Verify("z"));
  EXPECT_EQ(Must(db->ZScore("z", Name(7))), 7);
}

TEST_F(SortedSetsTest, AScanReturnsEverySurvivorAcrossARebuild) {
  Fill("z", 0, 1000);
  std::set<std::string> seen;
  uint64_t cursor = 0;
  do {
    const ScoredPage page = Must(db->ZScan("z", cursor, {.count = 50}));
    for (const ScoredMember& found : page.members) seen.insert(found.member);
    cursor = page.cursor;
    ASSERT_OK(db->ZRemRange("z", ScoreRange{.min = 300}));
  } while (cursor != 0);
  for (int number = 0; number < 300; ++number) EXPECT_TRUE(seen.contains(Name(number))) << number;
}

TEST_F(SortedSetsTest, DrawsAreFairDistinctAndLimited) {
  Fill("z", 0, 200);
  // Sparse samples, dense ones and independent draws, 100 times for each member on average.
  for (const int count : {10, 100, -1000}) {
    std::map<std::string, int> times;
    for (int drawn = 0; drawn < 20'000; drawn += std::abs(count)) {
      std::set<std::string> distinct;
      for (const ScoredMember& found : Must(db->ZRandMember("z", count))) {
        ++times[found.member];
        distinct.insert(found.member);
      }
      if (count > 0) {
        ASSERT_EQ(std::ssize(distinct), count);
      }
    }
    ASSERT_EQ(times.size(), 200U);
    for (const auto& [member, hits] : times) EXPECT_NEAR(hits, 100, 70) << count << " " << member;
  }
  EXPECT_TRUE(absl::IsOutOfRange(db->ZRandMember("z", -10'000'001).status()));
}

TEST_F(SortedSetsTest, NanIsRefusedAndChangesNothing) {
  EXPECT_FALSE(db->ZAdd("z", {{"a", 1}, {"b", NAN}}).ok());
  EXPECT_FALSE(db->ZIncrBy("z", "a", NAN).ok());
  EXPECT_FALSE(db->ZCount("z", ScoreRange{.min = NAN}).ok());
  EXPECT_FALSE(db->GeoAdd("z", {{"a", {NAN, 0}}}).ok());
  EXPECT_FALSE(db->GeoSearch("z", {.shape = GeoCircle{NAN}}).ok());
  EXPECT_EQ(Must(db->Exists({"z"})), 0U);
}

TEST_F(SortedSetsTest, APopThatStopsEarlyLeavesTheRest) {
  Fill("z", 0, 3);
  ASSERT_OK(db->ZPopEach("z", ZEnd::kMax, 3, [](std::string_view, double) { return false; }));
  EXPECT_THAT(Must(db->ZRange("z", RankRange{})),
              ElementsAre(ScoredMember{"m0", 0}, ScoredMember{"m1", 1}));
}

TEST_F(SortedSetsTest, AGeoSearchSortsMoreThanFitsOneBatch) {
  for (int number = 0; number < 400; ++number) {
    ASSERT_OK(db->GeoAdd("g", {{Name(number, 4000), {number / 100.0, 0}}}));
  }
  const GeoQuery query{.center = GeoPoint{0, 0},
                       .shape = GeoCircle{1000},
                       .unit = GeoUnit::kKilometers,
                       .order = GeoQuery::Order::kFarthestFirst};
  const std::vector<GeoMatch> matches = Must(db->GeoSearch("g", query));
  ASSERT_EQ(matches.size(), 400U);
  for (int at = 0; at < 400; ++at) ASSERT_TRUE(matches[at].member == Name(399 - at, 4000)) << at;
}

}  // namespace
}  // namespace scoria::test
