// A scan returns every element that is there from its start to its end, whatever else happens.

#include <random>
#include <set>

#include "support/db_fixture.h"
#include "support/history.h"
#include "support/meanwhile.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;

// In these commands "@" stands for the element or the cursor.
struct Kind {
  std::vector<std::string_view> add;
  std::vector<std::string_view> remove;
  std::vector<std::string_view> scan;
};

const Kind kKinds[] = {
    {{"SET", "@", "1"}, {"DEL", "@"}, {"SCAN", "@"}},
    {{"HSET", "c", "@", "1"}, {"HDEL", "c", "@"}, {"HSCAN", "c", "@", "NOVALUES"}},
    {{"SADD", "c", "@"}, {"SREM", "c", "@"}, {"SSCAN", "c", "@"}},
    {{"ZADD", "c", "1", "@"}, {"ZREM", "c", "@"}, {"ZSCAN", "c", "@"}},
};

// Elements with an even number are stable.
std::string Element(uint64_t number) { return Cat("element:", number); }
bool IsStable(const std::string& element) {
  return element.starts_with("element:") && element.back() % 2 == 0;
}

struct Scan {
  std::string cursor = "0";
  std::set<std::string> stable;
};

class ScanRace : public DbTest, public testing::WithParamInterface<Kind> {
 protected:
  Value Run(std::vector<std::string_view> words, std::string_view argument) {
    std::ranges::replace(words, std::string_view("@"), argument);
    return Must(db->Execute(words));
  }

  void Fill(size_t stable) {
    ASSERT_OK(db->FlushAll());
    for (size_t number = 0; number < stable; ++number) Run(GetParam().add, Element(2 * number));
  }

  // Adds and removes elements among the stable ones, in waves.
  std::jthread Churn(size_t stable) {
    return Meanwhile(0us, [this, stable, random = std::mt19937_64(stable), step = 0]() mutable {
      Run(++step / 500 % 2 == 0 ? GetParam().add : GetParam().remove,
          Element(2 * (random() % stable) + 1));
      if (step % 300 == 0) Must(store().TakeSnapshot());  // which writes every row back
    });
  }

  // Returns false after the last page.
  bool Turn(Scan& scan, std::string_view count, bool remove = false) {
    std::vector<std::string_view> words = GetParam().scan;
    words.insert(words.end(), {"COUNT", count});
    const Value page = Run(words, scan.cursor);
    for (const Value& item : page.items[1].items) {
      if (IsStable(item.text)) scan.stable.insert(item.text);
      if (remove) Run(GetParam().remove, item.text);
    }
    scan.cursor = page.items[0].text;
    return scan.cursor != "0";
  }
};

TEST_P(ScanRace, UnderChurnAndWhileWhatItReturnsIsRemoved) {
  for (int round = 0; round < Rounds(4); ++round) {
    // The smaller size crosses to and from the packed form.
    const size_t stable = round % 4 < 2 ? 110 : 600;
    Fill(stable);
    const std::jthread churn = Churn(stable);
    const std::jthread compacting = Meanwhile(50ms, [&] { EXPECT_OK(db->Compact()); });
    Scan scan;
    while (Turn(scan, Cat(1 + round % 7), /*remove=*/round % 2 == 1)) {
      std::this_thread::sleep_for(100us);
    }
    ASSERT_EQ(scan.stable.size(), stable) << "round " << round;
  }
}

TEST_P(ScanRace, WithThousandsOfCursorsOpen) {
  constexpr size_t kStable = 200;
  Fill(kStable);
  const std::jthread churn = Churn(kStable);
  std::vector<Scan> scans(5000);
  for (Scan& scan : scans) ASSERT_TRUE(Turn(scan, "1"));
  for (size_t at = 0; at < scans.size(); at += 250) {
    while (Turn(scans[at], "40")) {
    }
    ASSERT_EQ(scans[at].stable.size(), kStable) << "cursor " << at;
  }
}

INSTANTIATE_TEST_SUITE_P(Commands, ScanRace, testing::ValuesIn(kKinds),
                         [](const auto& kind) { return std::string(kind.param.scan[0]); });

}  // namespace
}  // namespace scoria::test
