#include "util/random.h"

#include <random>

namespace scoria {
namespace {

std::mt19937_64& Generator() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  return generator;
}

}  // namespace

uint64_t RandomBits() { return Generator()(); }

uint64_t RandomBelow(uint64_t bound) {
  return std::uniform_int_distribution<uint64_t>(0, bound - 1)(Generator());
}

}  // namespace scoria
