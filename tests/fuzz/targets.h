#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scoria/db.h"

// What is fuzzed. `fuzzer` gives a target to libFuzzer, and `fuzz_test` runs all of them without
// it.
namespace scoria::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  const char* name;
  // Valid inputs to start from.
  Inputs (*seeds)();
  // Throws, or trips a sanitizer, if `input` shows a fault.
  void (*run)(std::string_view input);
};

std::vector<Target> AllTargets();

// From parsers.cc, commands.cc, lua_codecs.cc and dumps.cc.
extern const Target kResp, kGlob;
extern const Target kCommands, kHyperLogLog;
extern const Target kMsgpack, kStruct;
extern const Target kPayload, kDumpFile, kDumpRecords;

void Require(bool holds, std::string_view what);
// The targets' one database, emptied. Its clock stands still.
Db& EmptyDb();
// Each case of tests/cases/, as inline commands.
Inputs Transcripts();

}  // namespace scoria::fuzz
