#include <algorithm>

#include "support/db_fixture.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using SortingTest = DbTest;
using Items = std::vector<std::optional<std::string>>;

TEST_F(SortingTest, AlphabeticOrderIsByteOrder) {
  using namespace std::string_literals;
  const Items sorted = {""s, "\0"s, "\0\0"s, "\0\1"s, "a"s, "a\0"s, "a\1"s, "\xff"s};
  for (const auto& item : sorted) ASSERT_OK(db->SAdd("s", {*item}));
  EXPECT_EQ(Must(db->Sort("s", {.alphabetic = true})), sorted);
  EXPECT_EQ(Must(db->Sort("s", {.descending = true, .alphabetic = true})),
            Items(sorted.rbegin(), sorted.rend()));
}

TEST_F(SortingTest, SortsMoreThanItHoldsInMemoryAndLeavesNoScratchRows) {
  Items sorted;
  for (int number = 1000; number < 4000; ++number) {
    sorted.push_back(Cat(number, std::string(2000, '.')));
    ASSERT_OK(db->SAdd("s", {*sorted.back()}));
  }
  // Not EXPECT_EQ, which would print megabytes.
  EXPECT_TRUE(Must(db->Sort("s", {.alphabetic = true})) == sorted);
  EXPECT_TRUE(Must(db->Sort("s", {.offset = 5, .count = 2, .alphabetic = true})) ==
              Items({sorted[5], sorted[6]}));
  EXPECT_EQ(Must(db->SortStore("s", "s", {.alphabetic = true})), sorted.size());
  Reopen();
  EXPECT_TRUE(Must(db->Sort("s", {.by = "nosort"})) == sorted);
  ASSERT_OK(store().Compact());
  EXPECT_EQ(StoredRows(store::Family::kZSetScores), 0);
}

TEST_F(SortingTest, MergesInSeveralPassesWhenElementsAreHuge) {
  const auto element = [](int number) { return Cat(100 + number, std::string(1'500'000, '.')); };
  constexpr int kCount = 20;
  for (int at = 0; at < kCount; ++at) ASSERT_OK(db->RPush("l", {element(at * 7 % kCount)}));
  Items sorted;
  for (int number = 0; number < kCount; ++number) sorted.push_back(element(number));
  EXPECT_TRUE(Must(db->Sort("l", {.alphabetic = true})) == sorted);
  EXPECT_TRUE(Must(db->Sort("l", {.offset = 3, .count = 2, .alphabetic = true})) ==
              Items({sorted[3], sorted[4]}));
}

}  // namespace
}  // namespace scoria::test
