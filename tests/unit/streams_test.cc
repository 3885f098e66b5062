#include "scoria/streams.h"

#include <future>
#include <map>
#include <random>

#include "events/hub.h"
#include "support/db_fixture.h"
#include "types/stream_value.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;

class StreamsTest : public DbTest {
 protected:
  StreamsTest() {
    options.fsync = Fsync::kEverySecond;
    Reopen();
  }

  absl::Status WithStream(absl::FunctionRef<absl::Status(StreamValue&)> body) {
    return Write({.instance = db->state().instance.get()}, {"s"}, [&](Edit& edit) {
      StreamValue stream(Entry(edit, "s"));
      return body(stream);
    });
  }
  absl::Status Verify() {
    return WithStream([](StreamValue& stream) { return stream.Verify(); });
  }
  StreamId Add(const XAddOptions& add = {}, std::string_view value = "v") {
    return *Must(db->XAdd("s", {{"f", value}}, add));
  }
  std::vector<StreamEntry> Deliver(std::string_view consumer, const XReadGroupOptions& read = {}) {
    return Must(db->XReadGroup({"g", consumer}, {{"s"}}, read))[0];
  }
  static std::vector<StreamId> IdsOf(const std::vector<StreamEntry>& entries) {
    std::vector<StreamId> ids;
    ids.reserve(entries.size());
    for (const StreamEntry& entry : entries) ids.push_back(entry.id);
    return ids;
  }
};

// Runs of two items make the tree several levels deep, and random places split its branches.
TEST_F(StreamsTest, IdMapAgreesWithAModelAsItGrowsAndShrinks) {
  ASSERT_OK(WithStream([](StreamValue& stream) {
    Edit& edit = stream.entry().edit();
    const Edit::Savepoint scratch(edit);
    IdMap map(edit, 0, "t", {.items = 2, .bytes = 8});
    std::map<StreamId, std::string> model;
    std::mt19937 random(1);
    const auto draw = [&] { return StreamId{random() % 1000, random() % 2}; };
    for (const unsigned put_percent : {95U, 40U, 0U, 70U}) {
      for (int step = 0; step < 3000; ++step) {
        StreamId id = draw();
        if (random() % 100 < put_percent) {
          const std::string value(random() % 12, static_cast<char>('a' + step % 26));
          EXPECT_EQ(map.Put(id, value).has_value(), !model.insert_or_assign(id, value).second);
        } else {
          if (put_percent == 0 && model.lower_bound(id) != model.end()) {
            id = model.lower_bound(id)->first;
          }
          EXPECT_EQ(map.Erase(id).has_value(), model.erase(id) == 1);
        }
      }
      EXPECT_OK(map.Verify());
      for (const bool reverse : {false, true}) {
        const StreamRange range{{50, 1}, {900, 0}, kAllEntries, reverse};
        std::vector<std::pair<StreamId, std::string>> seen;
        map.Walk(range, [&](StreamId id, std::string_view value) {
          seen.emplace_back(id, value);
          return true;
        });
        if (reverse) std::ranges::reverse(seen);
        EXPECT_EQ(seen,
                  decltype(seen)(model.lower_bound(range.first), model.upper_bound(range.last)));
      }
    }
    return absl::OkStatus();
  }));
}

TEST_F(StreamsTest, RandomWorkKeepsEveryInvariantThroughReopeningAndRebuilding) {
  std::mt19937 random(2);
  std::vector<StreamId> ids = {Add()};
  ASSERT_OK(db->XGroupCreate("s", "g", {StreamId{}}));
  for (int step = 1; step <= 3000; ++step) {
    const StreamId id = ids[random() % ids.size()];
    const std::string who = Cat("consumer", random() % 3);
    const auto refs = static_cast<StreamRefs>(random() % 3);
    const auto action = random() % 20;
    Advance(std::chrono::milliseconds(random() % 3));
    if (action < 10) ids.push_back(Add({}, std::string(random() % 50 == 0 ? 5000 : 9, 'v')));
    if (action == 10) Deliver(who, {.count = 20});
    if (action == 11) Deliver(who, {.count = 5, .claim = 200ms});
    if (action == 12) Must(db->XAck("s", "g", {id}));
    if (action == 13) Must(db->XAckDel("s", "g", {id}, refs));
    if (action == 14) Must(db->XDelEx("s", {id}, refs));
    if (action == 15) Must(db->XNack("s", "g", {id}, {.force = true}));
    if (action == 16) Must(db->XClaim("s", {"g", who}, {id}, {.delivered = 150ms, .force = true}));
    if (action == 17) Must(db->XAutoClaim("s", {"g", who}, {.start = id, .count = 3}));
    if (action == 18) Must(db->XTrim("s", {.keep = uint64_t{700}, .refs = refs}));
    if (step % 700 == 0) Must(db->XGroupDelConsumer("s", {"g", who}));
    if (step % 1000 == 0) Reopen();
    if (step % 250 == 0) {
      ASSERT_OK(Verify()) << "at step " << step;
    }
  }
  const std::vector<StreamId> entries = IdsOf(Must(db->XRange("s")));
  const PendingSummary pending = Must(db->XPending("s", "g"));
  ASSERT_GT(pending.count, 100);
  ASSERT_OK(WithStream([](StreamValue& stream) {
    stream.Rebuild();
    return stream.Verify();
  }));
  EXPECT_EQ(IdsOf(Must(db->XRange("s"))), entries);
  EXPECT_EQ(Must(db->XPending("s", "g")).consumers, pending.consumers);
  EXPECT_TRUE(Must(db->XGroupDestroy("s", "g")));
  EXPECT_OK(Verify());
}

TEST_F(StreamsTest, VerifyFindsARowThatNothingLeadsTo) {
  ASSERT_OK(db->XGroupCreateWithStream("s", "g"));
  EXPECT_TRUE(absl::IsDataLoss(WithStream([](StreamValue& stream) {
    stream.entry().edit().Put({store::Family::kStream, stream.entry().header().id, "e?"}, Blob(""));
    return stream.Verify();
  })));
}

TEST_F(StreamsTest, ACappedQueueKeepsAFewRowsWhateverPassesThrough) {
  ASSERT_OK(db->XGroupCreateWithStream("s", "g"));
  const XAddOptions capped{.trim = StreamTrim{.keep = uint64_t{150}, .approximate = true}};
  Add(capped);
  ASSERT_EQ(Deliver("stuck").size(), 1);
  for (int batch = 0; batch < 60; ++batch) {
    for (int entry = 0; entry < 50; ++entry) Add(capped);
    ASSERT_EQ(Must(db->XAck("s", "g", IdsOf(Deliver("busy")))), 50);
  }
  EXPECT_EQ(Must(db->XLen("s")), 201);
  EXPECT_LE(StoredRows(store::Family::kStream), 8);
  EXPECT_OK(Verify());
}

TEST_F(StreamsTest, ChosenIdsFollowTheClockAndNeverFall) {
  const auto now = static_cast<uint64_t>(Now().time_since_epoch().count());
  EXPECT_EQ(Add(), (StreamId{now, 0}));
  EXPECT_EQ(Add(), (StreamId{now, 1}));
  Advance(5ms);
  EXPECT_EQ(Add(), (StreamId{now + 5, 0}));
  Add({now + 100, StreamId::Max().seq});
  EXPECT_EQ(Add(), (StreamId{now + 101, 0}));
}

TEST_F(StreamsTest, ClaimTakesReleasedThenLongestIdleThenNewEntries) {
  const std::vector<StreamId> ids = {Add(), Add(), Add(), Add(), Add()};
  ASSERT_OK(db->XGroupCreate("s", "g", {StreamId{}}));
  Deliver("ann", {.count = 4});
  Advance(10ms);
  Must(db->XClaim("s", {"g", "ann"}, {ids[0]}));
  Advance(10ms);
  Must(db->XClaim("s", {"g", "ann"}, {ids[1]}));
  Must(db->XNack("s", "g", {ids[3]}));
  const std::vector<StreamEntry> taken = Deliver("bob", {.claim = 10ms});
  ASSERT_EQ(IdsOf(taken), (std::vector{ids[3], ids[2], ids[0], ids[4]}));
  EXPECT_EQ(taken[2].earlier.idle, 10ms);
  EXPECT_EQ(taken[2].earlier.count, 2);
  EXPECT_EQ(Deliver("cy", {.claim = 0ms}).size(), 5);
}

TEST_F(StreamsTest, AVisitorThatStopsLeavesTheRestUndelivered) {
  const std::vector<StreamId> ids = {Add(), Add()};
  ASSERT_OK(db->XGroupCreate("s", "g", {StreamId{}}));
  ASSERT_OK(db->XReadGroupEach({"g", "ann"}, {{"s"}}, {},
                               [](size_t, const StreamEntryView&) { return false; }));
  EXPECT_EQ(IdsOf(Deliver("bob")), std::vector{ids[1]});
}

TEST_F(StreamsTest, ConsumersRememberWhenTheyLastTriedAndLastSucceeded) {
  ASSERT_OK(db->XGroupCreateWithStream("s", "g"));
  Deliver("ann");
  EXPECT_FALSE(Must(db->XInfoConsumers("s", "g"))[0].active);
  Add();
  Deliver("ann");
  Advance(30ms);
  Deliver("ann");
  Advance(5ms);
  const StreamConsumerInfo ann = Must(db->XInfoConsumers("s", "g"))[0];
  EXPECT_EQ(ann.idle, 5ms);
  EXPECT_EQ(ann.inactive, 35ms);
}

class BlockedStreamsTest : public StreamsTest {
 protected:
  void SetUp() override { ASSERT_OK(db->XGroupCreateWithStream("s", "g")); }

  // Returns once `read` is waiting.
  template <class Read>
  auto Blocked(Read read) {
    const events::Waiters& waiters = db->state().instance->events().waiters();
    const size_t before = waiters.size();
    auto result = std::async(std::launch::async, read);
    while (waiters.size() == before && result.wait_for(1ms) != std::future_status::ready) {
    }
    return result;
  }
  auto BlockedConsumer(std::string_view name, XReadGroupOptions read = {}) {
    return Blocked([=, this] { return db->XReadGroupBlocking({"g", name}, {{"s"}}, 10s, read); });
  }
};

TEST_F(BlockedStreamsTest, EveryReaderAndTheFirstConsumerGetANewEntry) {
  Add();
  Deliver("ann");
  auto reader = Blocked([&] { return db->XReadBlocking({{"other"}, {"s"}}, 10s); });
  auto ann = BlockedConsumer("ann");
  auto bob = BlockedConsumer("bob");
  const StreamId first = Add();
  const StreamId second = Add();
  EXPECT_EQ(IdsOf(Must(reader.get())[1]), std::vector{first});
  EXPECT_EQ(IdsOf(Must(ann.get())[0]), std::vector{first});
  EXPECT_EQ(IdsOf(Must(bob.get())[0]), std::vector{second});
  EXPECT_TRUE(Must(db->XReadBlocking({{"s"}}, 1ms))[0].empty());
}

TEST_F(BlockedStreamsTest, LosingTheGroupOrTheKeyEndsTheWait) {
  auto ann = BlockedConsumer("ann");
  Must(db->XGroupDestroy("s", "g"));
  EXPECT_TRUE(absl::IsNotFound(ann.get().status()));
  ASSERT_OK(db->XGroupCreate("s", "g"));
  auto bob = BlockedConsumer("bob");
  Must(db->Set("s", "text"));
  EXPECT_TRUE(IsWrongType(bob.get().status()));
}

TEST_F(BlockedStreamsTest, ClaimWakesWhenAnEntryGrowsIdleOrIsReleased) {
  const StreamId id = Add();
  Deliver("ann");
  auto bob = BlockedConsumer("bob", {.claim = 20ms});
  Advance(20ms);
  EXPECT_EQ(IdsOf(Must(bob.get())[0]), std::vector{id});
  auto cy = BlockedConsumer("cy", {.claim = 1h});
  Must(db->XNack("s", "g", {id}));
  EXPECT_EQ(IdsOf(Must(cy.get())[0]), std::vector{id});
}

}  // namespace
}  // namespace scoria::test
