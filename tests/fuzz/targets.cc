#include "fuzz/targets.h"

#include <fstream>
#include <set>

#include "support/db_fixture.h"
#include "support/history.h"
#include "util/status.h"

namespace scoria::fuzz {

std::vector<Target> AllTargets() {
  return {kResp,   kGlob,    kCommands, kHyperLogLog, kMsgpack,
          kStruct, kPayload, kDumpFile, kDumpRecords};
}

void Require(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(std::string(what));
}

Db& EmptyDb() {
  // The database is never closed: at exit, RocksDB's own statics may have gone before it.
  static const test::ScratchDirectory scratch;
  static Db* const db = [] {
    const Options options{.memory = size_t{256} << 20, .fsync = Fsync::kEverySecond, .clock = [] {
                            return test::TimeOfStep(0);
                          }};
    return test::Must(Db::Open(scratch.path() / "db", options)).release();
  }();
  RaiseIfError(db->FlushAll());
  return *db;
}

Inputs Transcripts() {
  const std::set<std::filesystem::path> files(
      std::filesystem::directory_iterator(TESTS_DIR "/cases"), {});
  Inputs cases;
  for (const std::filesystem::path& path : files) {
    if (path.extension() != ".cases") continue;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with("==")) cases.emplace_back();
      if (line.starts_with(">")) cases.back() += line.substr(line.find(' ') + 1) + "\n";
    }
  }
  return cases;
}

}  // namespace scoria::fuzz
