// libFuzzer's entry points. $SCORIA_FUZZ_TARGET names the target, and its seeds are written to the
// folder $SCORIA_FUZZ_CORPUS. Without a target's name, the program lists them.

#include <fstream>
#include <iostream>

#include "fuzz/targets.h"
#include "util/text.h"

namespace {

scoria::fuzz::Target chosen;

void WriteSeeds(const std::filesystem::path& corpus) {
  std::filesystem::create_directories(corpus);
  int number = 0;
  for (const std::string& seed : chosen.seeds()) {
    std::ofstream(corpus / scoria::Cat("seed-", ++number), std::ios::binary) << seed;
  }
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  const char* const name = std::getenv("SCORIA_FUZZ_TARGET");
  for (const scoria::fuzz::Target& target : scoria::fuzz::AllTargets()) {
    if (name == nullptr) std::cout << target.name << '\n';
    if (name != nullptr && std::string_view(name) == target.name) chosen = target;
  }
  if (chosen.run == nullptr) std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
  if (const char* const corpus = std::getenv("SCORIA_FUZZ_CORPUS")) WriteSeeds(corpus);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
