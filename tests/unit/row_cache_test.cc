// What the row cache keeps when it is full.

#include "store/row_cache.h"

#include <gtest/gtest.h>

namespace scoria::store {
namespace {

constexpr size_t kCapacity = size_t{4} << 20;
// About how many rows of these tests fit.
constexpr int kRoom = kCapacity / 220;

class RowCacheTest : public testing::Test {
 protected:
  // Reads `rows` rows of `owner` as an edit would, and returns how many were not cached.
  int Read(Id owner, int rows) {
    int misses = 0;
    for (int row = 0; row < rows; ++row) {
      const Big64 suffix(row);
      if (cache.Find({Family::kList, owner, suffix.view()})) continue;
      cache.Fill({Family::kList, owner, suffix.view()}, value);
      ++misses;
    }
    return misses;
  }

  const Blob value{std::string(90, 'v')};
  RowCache cache{kCapacity};
};

TEST_F(RowCacheTest, APassOverColdRowsLeavesTheHotOnes) {
  for (int pass = 0; pass < 3; ++pass) Read(1, kRoom / 2);
  EXPECT_EQ(Read(2, 20 * kRoom), 20 * kRoom);
  EXPECT_EQ(Read(1, kRoom / 2), 0);
  EXPECT_LE(cache.usage().bytes, kCapacity);
}

TEST_F(RowCacheTest, NewHotRowsTakeThePlaceOfOldOnes) {
  for (int pass = 0; pass < 5; ++pass) Read(1, kRoom * 9 / 10);
  for (int pass = 0; pass < 8; ++pass) Read(2, kRoom / 2);
  EXPECT_LT(Read(2, kRoom / 2), kRoom / 100);
}

TEST_F(RowCacheTest, ADirtyRowStaysUntilItIsClean) {
  const RowKey filled{Family::kKeys, 1, "filled"};
  const RowKey fresh{Family::kKeys, 1, "fresh"};
  cache.Fill(filled, Blob());
  for (const RowKey& row : {filled, fresh}) {
    Slot& slot = *cache.Write(row, value, /*ticket=*/1, /*is_new=*/false).slot;
    Read(2, 3 * kRoom);
    ASSERT_TRUE(cache.Peek(row));
    cache.TakeForWriteBack(slot);
    ASSERT_GT(cache.Clean(slot, /*dead=*/false), 0U);
    Read(3, 3 * kRoom);
    EXPECT_FALSE(cache.Peek(row));
  }
}

TEST_F(RowCacheTest, RowsThatNobodyWillReadLeaveOnceTheyAreClean) {
  const auto kept = [&](const RowKey& row, const Blob& written, bool dead) {
    Slot& slot = *cache.Write(row, written, /*ticket=*/1, /*is_new=*/false).slot;
    cache.TakeForWriteBack(slot);
    cache.Clean(slot, dead);
    return cache.Peek(row).has_value();
  };
  EXPECT_FALSE(kept({Family::kSet, 1, "of a deleted set"}, value, /*dead=*/true));
  EXPECT_FALSE(kept({Family::kList, 2, "popped"}, Blob(), /*dead=*/false));
  EXPECT_EQ(cache.usage().bytes, 0U);
  EXPECT_TRUE(kept({Family::kList, 2, "pushed"}, value, /*dead=*/false));
  EXPECT_TRUE(kept({Family::kKeys, 3, "deleted"}, Blob(), /*dead=*/false));
}

}  // namespace
}  // namespace scoria::store
