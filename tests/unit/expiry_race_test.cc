// Rescues keys and fields at the moment that they expire, while the sweeper and the compaction
// filters are removing them. The reply to the rescue says which side won, and that has to stay so.

#include <iostream>
#include <random>

#include "support/db_fixture.h"
#include "support/history.h"
#include "support/meanwhile.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;

constexpr int kThreads = 3;
constexpr int kKeysPerBatch = 20;
// Too long to be packed, so each element is a row of its own.
const std::string kLong(5000, 'x');

enum class Kind { kString, kList, kField };

struct Subject {
  std::string key;
  Kind kind;
  bool rescued = false;
};

// The parameter says whether the clock also jumps back.
class ExpiryRace : public DbTest, public testing::WithParamInterface<bool> {
 protected:
  Value Run(Names words) { return Must(db->Execute(words)); }

  void Create(const Subject& subject, const std::string& millis) {
    const std::string& key = subject.key;
    if (subject.kind == Kind::kString) {
      Run({"SET", key, key, "PX", millis});
    } else if (subject.kind == Kind::kList) {
      Run({"RPUSH", key, kLong, kLong, key});
      Run({"PEXPIRE", key, millis});
    } else {
      Run({"HSET", key, "stays", kLong, "field", key});
      Run({"HPEXPIRE", key, millis, "FIELDS", "1", "field"});
    }
  }

  bool Rescue(const Subject& subject, bool for_ever) {
    const std::string& key = subject.key;
    const std::string_view far = "1000000000";
    if (subject.kind != Kind::kField) {
      return (for_ever ? Run({"PERSIST", key}) : Run({"EXPIRE", key, far})).integer == 1;
    }
    const Value reply = for_ever ? Run({"HPERSIST", key, "FIELDS", "1", "field"})
                                 : Run({"HEXPIRE", key, far, "FIELDS", "1", "field"});
    return reply.items.at(0).integer == 1;
  }

  void ExpectWholeOrGone(const Subject& subject) {
    const std::string& key = subject.key;
    const std::string expected = subject.rescued ? key : "";
    if (subject.kind == Kind::kString) {
      EXPECT_EQ(Run({"GET", key}).text, expected) << key;
    } else if (subject.kind == Kind::kList) {
      std::string all;
      for (const Value& item : Run({"LRANGE", key, "0", "-1"}).items) all += item.text;
      EXPECT_TRUE(all == (subject.rescued ? kLong + kLong + key : "")) << key;
    } else {
      EXPECT_EQ(Run({"HGET", key, "field"}).text, expected) << key;
      EXPECT_EQ(Run({"HLEN", key}).integer, subject.rescued ? 2 : 1) << key;
    }
  }

  void Act(int thread, std::vector<Subject>& subjects) {
    std::mt19937_64 random(thread);
    for (int batch = 0; batch < Rounds(15); ++batch) {
      for (int number = 0; number < kKeysPerBatch; ++number) {
        subjects.push_back({Cat(thread, ":", subjects.size()), static_cast<Kind>(random() % 3)});
        Create(subjects.back(), Cat(1 + random() % 120));
      }
      // Time moves with the work, so that either side wins often, on a machine of any speed.
      for (Subject& subject : absl::MakeSpan(subjects).last(kKeysPerBatch)) {
        Advance(1ms * (random() % 5));
        if (GetParam() && random() % 40 == 0) Advance(-50ms);
        subject.rescued = Rescue(subject, random() % 2 == 0);
        ExpectWholeOrGone(subject);
      }
      std::this_thread::sleep_for(20ms);
    }
  }

  std::array<std::vector<Subject>, kThreads> Race() {
    std::array<std::vector<Subject>, kThreads> subjects;
    const std::jthread sweeping = Meanwhile(5ms, [&] { Sweep(); });
    const std::jthread compacting = Meanwhile(1ms, [&] { EXPECT_OK(db->Compact()); });
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&, thread] { Act(thread, subjects[thread]); });
    }
    threads.clear();
    return subjects;
  }
};

TEST_P(ExpiryRace, WhatWasRescuedStaysWholeAndTheRestStaysGone) {
  const auto subjects = Race();
  Crash();
  Advance(GetParam() ? -1h : 1h);
  ASSERT_OK(db->Compact());
  size_t keys = 0;
  size_t rescued = 0;
  for (const std::vector<Subject>& some : subjects) {
    for (const Subject& subject : some) {
      ExpectWholeOrGone(subject);
      rescued += subject.rescued ? 1 : 0;
      keys += subject.rescued || subject.kind == Kind::kField ? 1 : 0;
    }
  }
  EXPECT_EQ(Must(db->DbSize()), keys);
  const size_t lost = kThreads * subjects[0].size() - rescued;
  EXPECT_GT(rescued, 20);
  EXPECT_GT(lost, 20);
  std::cout << rescued << " rescued in time, " << lost << " too late\n";
}

INSTANTIATE_TEST_SUITE_P(Clocks, ExpiryRace, testing::Bool(),
                         [](const auto& jumps) { return jumps.param ? "Jumping" : "Steady"; });

}  // namespace
}  // namespace scoria::test
