// RESTORE payloads and dump files. Checksums are added here, or few mutations would get past them.

#include <sstream>

#include "dump/command_file.h"
#include "dump/detect.h"
#include "dump/importer.h"
#include "dump/json_lines.h"
#include "dump/native_format.h"
#include "dump/rdb_reader.h"
#include "dump/zstd_frame.h"
#include "fuzz/targets.h"
#include "support/db_fixture.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::fuzz {
namespace {

using namespace std::string_literals;
using dump::Content;
using dump::Input;
using test::Must;

constexpr size_t kCrcBytes = 8;
const std::string kNativeHeader = "SCORIADUMP\x01\x00"s;

// Has a key of each type, named by its letter.
Db& SampleDb() {
  Db& db = EmptyDb();
  Must(db.Execute({"EVAL", R"(
    for line in string.gmatch(ARGV[1], '[^\n]+') do
      local words = {}
      for word in string.gmatch(line, '%S+') do words[#words + 1] = word end
      redis.call(unpack(words))
    end)",
                   "0", R"(SET a aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa PX 9000
    SET b -70000
    RPUSH c one 2 -300000 four
    SADD d 1 2 70000
    SADD e pear fig
    HSET f name ann age 7
    HSET g name ann age 7
    HPEXPIRE g 9000 FIELDS 1 age
    ZADD h 1 ann -inf bob 0.1 cy
    XADD i 1-1 k v
    XADD i 2-1 k v other 5
    XADD i 3-1 k w
    XGROUP CREATE i group 0
    XREADGROUP GROUP group ann COUNT 2 STREAMS i >
    XDEL i 2-1)"}));
  return db;
}

std::string DumpOf(Db& db, const DumpOptions& options) {
  std::ostringstream out;
  Must(Dump(db, out, options));
  return out.str();
}

// Whatever has been let in can be read whole, and is let in again.
void RequireSound(Db& db, std::string_view key) {
  const Value payload = Must(db.Execute({"DUMP", key}));
  if (payload.kind == Value::Kind::kNull) return;
  Must(db.Execute({"RESTORE", key, "0", payload.text, "REPLACE"}));
}

// Values in the packed encodings, which Redis writes and scoria only reads.
Inputs PackedValues() {
  const std::string listpack = "\x11\0\0\0\x04\0\x81k\x02\x07\x01\x81m\x02\x09\x01\xff"s;
  const std::string ziplist = "\x10\0\0\0\x0d\0\0\0\x02\0\0\x01k\x03\xf8\xff"s;
  const std::string intset = "\x02\0\0\0\x02\0\0\0\x01\0\x02\0"s;
  const std::string zipmap = "\x01\x01k\x01\0v\xff"s;
  const std::pair<std::string, std::string> values[] = {
      {"\x09", zipmap},   {"\x0a", ziplist},         {"\x0b", intset},   {"\x0c", ziplist},
      {"\x0d", ziplist},  {"\x0e\x01", ziplist},     {"\x10", listpack}, {"\x11", listpack},
      {"\x14", listpack}, {"\x12\x01\x02", listpack}};
  Inputs seeds;
  for (const auto& [front, bytes] : values) {
    seeds.push_back(Cat(front, std::string(1, static_cast<char>(bytes.size())), bytes, "\x0b\0"s));
  }
  return seeds;
}

std::string WithCrc(std::string_view bytes) {
  std::string whole(bytes);
  dump::AppendLittle(whole, dump::Crc64(bytes));
  return whole;
}

Inputs PayloadSeeds() {
  Db& db = SampleDb();
  Inputs seeds = PackedValues();
  for (const Value& key : Must(db.Execute({"KEYS", "*"})).items) {
    const std::string payload = Must(db.Execute({"DUMP", key.text})).text;
    seeds.push_back(payload.substr(0, payload.size() - kCrcBytes));
  }
  for (const std::string& seed : seeds) {
    Must(db.Execute({"RESTORE", "seed", "0", WithCrc(seed), "REPLACE"}));
  }
  return seeds;
}

void RunPayload(std::string_view input) {
  Db& db = EmptyDb();
  Must(db.Set("key", "before"));
  if (db.Execute({"RESTORE", "key", "0", WithCrc(input), "REPLACE"}).ok()) {
    RequireSound(db, "key");
  } else {
    Require(Must(db.Get("key")) == "before", "a refused payload changed the key");
  }
}

Inputs FileSeeds() {
  Db& db = SampleDb();
  Inputs seeds;
  for (const DumpFormat format : {DumpFormat::kScoria, DumpFormat::kResp, DumpFormat::kJsonLines}) {
    seeds.push_back(DumpOf(db, {.format = format}));
  }
  // An RDB whose checksum is zero has none.
  std::string& rdb = seeds.emplace_back(DumpOf(db, {.format = DumpFormat::kRdb}));
  rdb.replace(rdb.size() - kCrcBytes, kCrcBytes, kCrcBytes, '\0');
  seeds.push_back("MULTI\nSET k \"a b\"\nEXEC\n#TS:1\r\n");
  return seeds;
}

// Reads into the open database, since Restore() would make a directory for each input.
void RunFile(std::string_view file) {
  Db& db = EmptyDb();
  const RestoreOptions options{.skip_unsupported = true};
  dump::Omissions omissions(options);
  Input input(file, Input::kCutShort);
  try {
    // Selecting a database leaves libraries out, whose code may rightly take long.
    dump::Importer importer(db.state().instance->store(), {.db = 0}, omissions);
    const Content content = dump::Detect(input);
    if (content == Content::kNative) {
      dump::native::ReadFile(input, importer);
    } else if (content == Content::kJsonLines) {
      dump::jsonl::ReadFile(input, importer);
    } else if (content == Content::kCommands) {
      dump::aof::ReadFile(input, [](Names words, bool) { Require(!words.empty(), "no words"); });
    } else {
      dump::rdb::ReadFile(input, importer);
    }
    importer.Commit();
  } catch (const dump::BadInput& bad) {
    Require(bad.cause.find_first_of("\r\n") == std::string::npos, "a message has two lines");
    return;
  }
  for (const Value& key : Must(db.Execute({"KEYS", "*"})).items) RequireSound(db, key.text);
}

// What is inside the frame of scoria's own dump.
Inputs RecordSeeds() {
  const std::string file = DumpOf(SampleDb(), {});
  Input input(file, Input::kCutShort);
  input.Take(kNativeHeader.size());
  dump::FrameReader frame(input);
  std::string records;
  char piece[256];
  for (size_t size = 1; size != 0; records.append(piece, size)) {
    size = frame.Read(piece, sizeof piece);
  }
  return {records};
}

void RunRecords(std::string_view records) {
  std::string file = kNativeHeader;
  dump::Output out([&](std::string_view bytes) { file += bytes; });
  dump::FrameWriter frame(out);
  frame.Write(records);
  frame.Finish();
  out.Flush();
  RunFile(file);
}

}  // namespace

const Target kPayload{"payload", PayloadSeeds, RunPayload};
const Target kDumpFile{"dump_file", FileSeeds, RunFile};
const Target kDumpRecords{"dump_records", RecordSeeds, RunRecords};

}  // namespace scoria::fuzz
