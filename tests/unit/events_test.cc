#include <future>
#include <thread>

#include "events/hub.h"
#include "support/db_fixture.h"

namespace scoria {
namespace {

using namespace std::chrono_literals;
using enum ListEnd;
using test::Must;

class EventsTest : public test::DbTest {
 protected:
  // Runs `call` on another thread, and returns once it is blocked.
  template <class Call>
  auto Blocked(Call call) {
    const events::Waiters& waiters = db->state().instance->events().waiters();
    const size_t before = waiters.size();
    auto result = std::async(std::launch::async, call);
    while (waiters.size() == before && result.wait_for(1ms) != std::future_status::ready) {
    }
    return result;
  }
};

TEST_F(EventsTest, SleepersAreServedInOrderBeforeTheWriteReturns) {
  auto first = Blocked([&] { return db->BLMove("q", "r", kLeft, kLeft, kForever); });
  auto second = Blocked([&] { return db->BLMPop({"q"}, kLeft, 60s); });
  auto third = Blocked([&] { return db->Execute({"BLPOP", "r", "0"}); });
  ASSERT_OK(db->RPush("q", {"a", "b"}));
  EXPECT_EQ(Must(db->Exists({"q", "r"})), 0);
  EXPECT_EQ(Must(first.get()), "a");
  EXPECT_EQ(Must(second.get())->elements, std::vector<std::string>{"b"});
  EXPECT_OK(third.get());
}

TEST_F(EventsTest, PatienceRunsOutAndTransactionsHaveNone) {
  EXPECT_FALSE(Must(db->BZMPop({"z"}, ZEnd::kMin, 5ms)));
  EXPECT_OK(db->Transact({"q"}, [](Transaction& transaction) {
    EXPECT_FALSE(Must(transaction.BLMPop({"q"}, kLeft, kForever)));
    return absl::OkStatus();
  }));
}

TEST_F(EventsTest, AWriteThatIsRolledBackWakesNoOne) {
  auto sleeper = Blocked([&] { return db->BLMPop({"q"}, kLeft, kForever); });
  EXPECT_FALSE(db->Transact({"q"}, [](Transaction& transaction) {
                   EXPECT_OK(transaction.RPush("q", {"undone"}));
                   return absl::AbortedError("no");
                 }).ok());
  ASSERT_OK(db->RPush("q", {"kept"}));
  EXPECT_EQ(Must(sleeper.get())->elements.front(), "kept");
}

TEST_F(EventsTest, ClosingCancelsTheSleepers) {
  Db* const open = db.get();
  auto typed = Blocked([open] { return open->BLMPop({"q"}, kLeft, kForever); });
  auto named = Blocked([open] { return open->Execute({"BLPOP", "q", "0"}); });
  db.reset();
  EXPECT_TRUE(absl::IsCancelled(typed.get().status()));
  EXPECT_TRUE(absl::IsCancelled(named.get().status()));
}

TEST_F(EventsTest, TheCallbackHearsOfChangesAndExpiryAndMayUseTheDatabase) {
  std::vector<std::string> heard;
  std::promise<void> expired;
  {
    const Subscription subscription = db->OnChange([&](const KeyChange& change) {
      EXPECT_OK(db->Get("other"));
      heard.push_back(std::string(change.event) + " " + std::string(change.key));
      if (change.event == "expired") expired.set_value();
    });
    ASSERT_OK(db->RPush("q", {"a"}));
    ASSERT_OK(db->Del({"missing"}));
    ASSERT_OK(db->Expire("q", 1s));
    Advance(2s);
    Sweep();
    ASSERT_EQ(expired.get_future().wait_for(30s), std::future_status::ready);
  }
  ASSERT_OK(db->Set("late", "v"));
  EXPECT_EQ(heard, (std::vector<std::string>{"rpush q", "expire q", "expired q"}));
}

TEST_F(EventsTest, ACallbackThatFallsFarBehindHearsOfTheOverflow) {
  std::promise<void> written;
  std::promise<int> overflowed;
  int heard = 0;
  std::once_flag once;
  const Subscription subscription = db->OnChange([&](const KeyChange& change) {
    if (heard++ == 0) written.get_future().wait();
    if (change.event == "overflow") std::call_once(once, [&] { overflowed.set_value(heard); });
  });
  const std::string key(1 << 20, 'k');
  constexpr int kChanges = 130;
  for (int change = 0; change < kChanges; ++change) EXPECT_OK(db->IncrBy(key, 1));
  written.set_value();
  std::future<int> count = overflowed.get_future();
  ASSERT_EQ(count.wait_for(60s), std::future_status::ready);
  EXPECT_LT(count.get(), kChanges);
}

}  // namespace
}  // namespace scoria
