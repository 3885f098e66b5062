#include <algorithm>
#include <random>

#include "support/db_fixture.h"
#include "types/list_value.h"

namespace scoria::test {
namespace {

using Elements = std::vector<std::string>;
using store::Family;

class ListsTest : public DbTest {
 protected:
  // Checks the stored form, and returns the id that owns the rows.
  store::Id VerifiedId() {
    return Must(Read(context(), {"l"}, [](Edit& edit) -> absl::StatusOr<store::Id> {
      SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, "l"));
      SCORIA_RETURN_IF_ERROR(list.Verify());
      return list.entry().header().id;
    }));
  }

  const Context& context() { return db->state().context; }

  void Append(const Elements& elements) {
    ASSERT_OK(db->RPush("l", std::vector<std::string_view>(elements.begin(), elements.end())));
  }

  static Elements Numbers(int count) {
    Elements numbers;
    for (int number = 0; number < count; ++number) numbers.push_back(std::to_string(number));
    return numbers;
  }
};

TEST_F(ListsTest, FollowsAModelThroughBothFormsAndReopening) {
  std::mt19937 random(7);
  const auto below = [&](size_t limit) { return static_cast<int64_t>(random() % limit); };
  Elements model;
  int spread_steps = 0;
  constexpr int kSteps = 600;
  for (int step = 0; step < kSteps; ++step) {
    SCOPED_TRACE(step);
    const std::string element = std::to_string(below(step % 2 == 0 ? 5 : 700));
    const int64_t action = model.empty() ? 0 : below(8);
    if (action == 0) {
      const Elements added = Numbers(below(10) == 0 ? 700 : 20);
      Append(added);
      model.insert(model.end(), added.begin(), added.end());
    } else if (action == 1) {
      ASSERT_OK(db->LPush("l", {element}));
      model.insert(model.begin(), element);
    } else if (action == 2) {
      ASSERT_EQ(Must(db->RPop("l")), model.back());
      model.pop_back();
    } else if (action == 3) {
      const std::string pivot = model[below(model.size())];
      ASSERT_OK(db->LInsert("l", InsertSide::kAfter, pivot, element));
      model.insert(std::ranges::find(model, pivot) + 1, element);
    } else if (action == 4) {
      ASSERT_EQ(Must(db->LRem("l", 0, element)), std::erase(model, element));
    } else if (action == 5) {
      const std::string victim = model[below(model.size())];
      ASSERT_EQ(Must(db->LRem("l", -1, victim)), 1U);
      model.erase(std::find(model.rbegin(), model.rend(), victim).base() - 1);
    } else if (action == 6) {
      const int64_t index = below(model.size());
      ASSERT_OK(db->LSet("l", index, element));
      model[index] = element;
    } else {
      const int64_t first = below(model.size());
      ASSERT_OK(db->LTrim("l", first, -2));
      model = Elements(model.begin() + first, model.end() - 1);
    }
    if (step % 200 == 199) Reopen();
    spread_steps += VerifiedId() != 0 ? 1 : 0;
    ASSERT_EQ(Must(db->LRange("l")), model);
  }
  EXPECT_GT(spread_steps, kSteps / 10);
  EXPECT_LT(spread_steps, kSteps - kSteps / 10);
}

TEST_F(ListsTest, CappedListHoldsOnlyItsElements) {
  Append(Numbers(200));
  const store::Id id = VerifiedId();
  for (int round = 0; round < 1000; ++round) {
    ASSERT_OK(db->LPush("l", {"new"}));
    ASSERT_OK(db->LTrim("l", 0, 199));
  }
  EXPECT_EQ(VerifiedId(), id);
  EXPECT_EQ(StoredRows(Family::kList), 200U);
}

TEST_F(ListsTest, RemovingMostOfAListRebuildsItAndKeepsItsDeadline) {
  Append(Numbers(3000));
  ASSERT_OK(Write(context(), {"l"}, [](Edit& edit) {
    Entry(edit, "l").SetDeadline(edit.now() + 1000);
    return absl::OkStatus();
  }));
  const store::Id id = VerifiedId();
  ASSERT_OK(db->LTrim("l", 0, 499));
  EXPECT_NE(VerifiedId(), id);
  EXPECT_EQ(Must(db->LRange("l")), Numbers(500));
  Advance(std::chrono::seconds(1));
  EXPECT_EQ(Must(db->LLen("l")), 0U);
}

TEST_F(ListsTest, MovingManyMegabytesRebuildsInstead) {
  Elements model = Numbers(41);
  for (std::string& element : model) element.resize(1 << 20, '.');
  Append(model);
  const store::Id first_id = VerifiedId();
  ASSERT_OK(db->LInsert("l", InsertSide::kBefore, model[20], "middle"));
  const store::Id second_id = VerifiedId();
  EXPECT_NE(second_id, first_id);
  EXPECT_EQ(Must(db->LIndex("l", 20)), "middle");
  EXPECT_EQ(Must(db->LRem("l", 1, "middle")), 1U);
  EXPECT_NE(VerifiedId(), second_id);
  EXPECT_TRUE(Must(db->LRange("l")) == model);
}

TEST_F(ListsTest, AMissingRowIsReported) {
  Append(Numbers(1000));
  const store::Id id = VerifiedId();
  ASSERT_OK(Write(context(), {"l"}, [&](Edit& edit) {
    edit.Delete({Family::kList, id, Big64((uint64_t{1} << 63) + 500).view()});
    return absl::OkStatus();
  }));
  EXPECT_THROW(VerifiedId(), std::runtime_error);
  EXPECT_TRUE(absl::IsDataLoss(db->LIndex("l", 500).status()));
  EXPECT_TRUE(absl::IsDataLoss(db->LRange("l").status()));
}

}  // namespace
}  // namespace scoria::test
