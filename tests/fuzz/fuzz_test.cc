// Runs each fuzz target on its seeds, and on seeded mutations of them.

#include <gtest/gtest.h>

#include <iostream>
#include <random>

#include "fuzz/targets.h"
#include "support/history.h"

namespace scoria::fuzz {
namespace {

void Mutate(std::string& input, const Inputs& seeds, std::mt19937_64& random) {
  constexpr std::string_view kEdges[] = {{"\0", 1}, "\xff\xff\xff\xff",   "\x7f", "\x80", "-1",
                                         " ",       "9223372036854775807"};
  const size_t at = random() % (input.size() + 1);
  const std::string& other = seeds[random() % seeds.size()];
  const std::string_view edge = kEdges[random() % std::size(kEdges)];
  switch (random() % 4) {
    case 0:
      input.replace(at, 1, 1, static_cast<char>(random()));
      break;
    case 1:
      input.replace(at, random() % 2 == 0 ? edge.size() : 1, edge);
      break;
    case 2:
      input.erase(at, 1 + random() % 16);
      break;
    default:
      input.insert(at, other, random() % (other.size() + 1), 1 + random() % 32);
  }
}

class Fuzz : public testing::TestWithParam<Target> {};

TEST_P(Fuzz, SurvivesItsSeedsAndTheirMutations) {
  const Inputs seeds = GetParam().seeds();
  ASSERT_FALSE(seeds.empty());
  Inputs::size_type runs = 0;
  const auto run = [&](const std::string& input) {
    ++runs;
    EXPECT_NO_THROW(GetParam().run(input)) << testing::PrintToString(input);
  };
  for (const std::string& seed : seeds) run(seed);
  for (int round = 0; round < test::Rounds(300) && !HasFailure(); ++round) {
    std::mt19937_64 random(round);
    std::string input = seeds[random() % seeds.size()];
    for (int changes = 1 + round % 3; changes > 0; --changes) Mutate(input, seeds, random);
    run(input);
  }
  std::cout << runs << " inputs\n";
}

INSTANTIATE_TEST_SUITE_P(Targets, Fuzz, testing::ValuesIn(AllTargets()),
                         [](const auto& target) { return target.param.name; });

}  // namespace
}  // namespace scoria::fuzz
