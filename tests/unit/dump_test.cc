#include "scoria/dump.h"

#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <sstream>
#include <thread>

#include "dump/library_payload.h"
#include "dump/packed.h"
#include "dump/rdb_codec.h"
#include "dump/records.h"
#include "support/db_fixture.h"
#include "util/seen_filter.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using dump::PackedReader;
using testing::ElementsAre;
using testing::HasSubstr;
using Form = PackedReader::Form;

std::vector<std::string> Unpack(Form form, std::string_view bytes) {
  std::vector<std::string> items;
  for (PackedReader reader(form, bytes); !reader.AtEnd();) items.emplace_back(reader.Next().Text());
  return items;
}

TEST(DumpCodecs, CrcIsRedissAndContinues) {
  EXPECT_EQ(dump::Crc64("123456789"), 0xE9C6D914C4B8D9CA);
  EXPECT_EQ(dump::Crc64("6789", dump::Crc64("12345")), 0xE9C6D914C4B8D9CA);
}

TEST(DumpCodecs, LengthsGoRoundThroughASourceOfSingleBytes) {
  const std::vector<uint64_t> lengths = {0, 63, 64, 16383, 16384, UINT32_MAX, 1ULL << 32, ~0ULL};
  std::string bytes;
  dump::Output out([&](std::string_view piece) { bytes += piece; });
  for (const uint64_t length : lengths) dump::rdb::WriteLength(out, length);
  out.Flush();
  size_t at = 0;
  dump::Input input([&](char* buffer, size_t) { return bytes.copy(buffer, 1, at++); }, {});
  dump::rdb::Decoder decoder(input);
  for (const uint64_t length : lengths) EXPECT_EQ(decoder.TakeLength(), length);
  EXPECT_EQ(input.Crc(), dump::Crc64(bytes));
  EXPECT_THROW(decoder.TakeLength(), dump::BadInput);
}

TEST(DumpCodecs, ListpacksGoRoundAtEveryBoundary) {
  dump::ListpackWriter writer;
  std::vector<std::string> expected;
  for (int bits = 0; bits < 63; ++bits) {
    const int64_t edge = int64_t{1} << bits;
    for (const int64_t number : {edge - 1, edge, -edge, -edge - 1}) {
      writer.Add(number);
      expected.push_back(Cat(number));
    }
  }
  for (const size_t size : {0, 63, 64, 125, 126, 4095, 4096, 16377, 16378, 16379}) {
    writer.Add(expected.emplace_back(size, 'x'));
  }
  EXPECT_EQ(Unpack(Form::kListpack, writer.Finish()), expected);
}

TEST(DumpCodecs, ReadsTheLongerSizeMarkOfOlderReleases) {
  const std::string item(16378, 'x');
  const std::string bytes = "\x09\x40\0\0\x01\0\xF0\xFA\x3F\0\0"s + item + "\0\xFF\xFF\xFF"s;
  EXPECT_THAT(Unpack(Form::kListpack, bytes), ElementsAre(item));
}

TEST(DumpCodecs, ReadsTheOldPackedForms) {
  EXPECT_THAT(
      Unpack(Form::kZiplist, "\x16\0\0\0\x10\0\0\0\x03\0\0\x02hi\x04\xFD\x02\xF0\0\0\x80\xFF"s),
      ElementsAre("hi", "12", "-8388608"));
  EXPECT_THAT(Unpack(Form::kZipmap, "\x01\x01k\x01\x02v..\xFF"s), ElementsAre("k", "v"));
  EXPECT_THAT(Unpack(Form::kIntset, "\x02\0\0\0\x02\0\0\0\xFF\xFF\x07\0"s), ElementsAre("-1", "7"));
  EXPECT_THROW(Unpack(Form::kIntset, "\x02\0\0\0\xFF\xFF\xFF\xFF"s), dump::BadInput);
}

TEST(DumpCodecs, LibraryPayloadsGoRoundAndAreChecked) {
  std::string payload = dump::EncodeLibraries({"one", "two"});
  EXPECT_THAT(Must(dump::DecodeLibraries(payload)), ElementsAre("one", "two"));
  payload[2] ^= 1;
  EXPECT_FALSE(dump::DecodeLibraries(payload).ok());
}

TEST(SeenFilter, KnowsMostNamesForNewAndNoRepeat) {
  constexpr int kNames = 50'000;
  SeenFilter filter;
  int fresh = 0;
  for (int i = 0; i < kNames; ++i) fresh += filter.Add(Cat(i)) ? 1 : 0;
  EXPECT_GT(fresh, kNames * 0.9);
  for (int i = 0; i < kNames; ++i) ASSERT_FALSE(filter.Add(Cat(i)));
}

class DumpTest : public DbTest {
 protected:
  void Run(Names command) { ASSERT_OK(db->Execute(command)); }

  void FillWithEveryType() {
    Run({"SET", "string", "value", "PX", "5000"});
    Run({"RPUSH", "list", "a", "1"});
    Run({"SADD", "set", "a", "b"});
    Run({"ZADD", "zset", "1.5", "a", "inf", "b"});
    Run({"HSET", "hash", "a", "1", "b", "2"});
    Run({"HPEXPIRE", "hash", "5000", "FIELDS", "1", "a"});
    Run({"XADD", "stream", "1-1", "a", "1"});
    Run({"XADD", "stream", "2-1", "b", "2"});
    Run({"XGROUP", "CREATE", "stream", "g", "0"});
    Run({"XREADGROUP", "GROUP", "g", "c", "STREAMS", "stream", ">"});
  }

  static std::string Dumped(Db& from, DumpFormat format) {
    std::ostringstream out;
    Must(Dump(from, out, {.format = format}));
    return out.str();
  }

  absl::StatusOr<RestoreSummary> Restored(const std::string& bytes) {
    std::istringstream in(bytes);
    return Restore(target.path() / "db", in,
                   {.existing = RestoreOptions::Existing::kReplace, .database = options});
  }

  // A zero checksum is not checked.
  absl::Status RestoreBody(const std::string& body) {
    return db->Execute({"RESTORE", "key", "0", body + "\x0E\0\0\0\0\0\0\0\0\0"s, "REPLACE"})
        .status();
  }

  ScratchDirectory target;
};

TEST_F(DumpTest, ADumpIsOneSnapshot) {
  for (int i = 0; i < 20; ++i) Run({"SET", Cat("key", i), std::string(100'000, 'x')});
  std::ostringstream out;
  const auto flush = [&](uint64_t, std::optional<uint64_t>) { Run({"FLUSHALL"}); };
  ASSERT_OK(Dump(*db, out, {.format = DumpFormat::kRdb, .progress = flush}));
  EXPECT_EQ(Must(db->DbSize()), 0);
  EXPECT_EQ(Must(Restored(out.str())).keys, 20);
}

TEST_F(DumpTest, WhatHasExpiredIsLeftOutInBothDirections) {
  FillWithEveryType();
  Run({"HSETEX", "fading", "PX", "5000", "FIELDS", "1", "a", "1"});
  const std::string before = Dumped(*db, DumpFormat::kRdb);
  Advance(6s);
  EXPECT_EQ(Must(Restored(Dumped(*db, DumpFormat::kRdb))).keys, 5);
  EXPECT_EQ(Must(Restored(before)).keys, 5);
  const std::unique_ptr<Db> restored = Must(Db::Open(target.path() / "db", options));
  EXPECT_EQ(Must(restored->Execute({"HLEN", "hash"})).integer, 1);
}

TEST_F(DumpTest, AFileAppearsOnlyWhenComplete) {
  FillWithEveryType();
  const std::filesystem::path file = target.path() / "out";
  int calls = 0;
  const auto look = [&](uint64_t, std::optional<uint64_t>) {
    ++calls;
    EXPECT_FALSE(exists(file));
  };
  const DumpSummary summary = Must(Dump(*db, file, {.progress = look}));
  EXPECT_GT(calls, 0);
  EXPECT_EQ(file_size(file), summary.bytes);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(target.path()), {}), 1);
}

TEST_F(DumpTest, CutAndChangedFilesAreRefused) {
  FillWithEveryType();
  for (const DumpFormat format : {DumpFormat::kScoria, DumpFormat::kRdb}) {
    const std::string whole = Dumped(*db, format);
    for (size_t back = 1; back < whole.size(); back *= 5) {
      std::string changed = whole;
      changed[whole.size() - back] ^= 0x10;
      for (const std::string& bad : {whole.substr(0, whole.size() - back), changed}) {
        EXPECT_THAT(std::string(Restored(bad).status().message()), HasSubstr("at byte offset"));
      }
    }
  }
  EXPECT_FALSE(exists(target.path() / "db"));
}

TEST_F(DumpTest, PayloadsThatLieAreBadData) {
  const std::string huge = "\x81\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
  for (const std::string& body : {
           "\0"s + huge,                              // a string's length
           "\x01" + huge,                             // a list's length
           "\0\xC3\x01\x80\x1F\xFF\xFF\xFFx"s,        // a compressed string's length
           "\x02\0"s,                                 // an empty set
           "\x02\x02\x01x\x01x"s,                     // a member twice
           "\x03\x02\x01x\xFE\x01x\xFF"s,             // the same, with two scores
           "\x05\x01\x01x\0\0\0\0\0\0\xF8\x7F"s,      // a score of NaN
           "\x10\x0A\x0A\0\0\0\x01\0\x81x\x02\xFF"s,  // a field without a value
           "\x08\0"s,                                 // no such type
       }) {
    EXPECT_EQ(RestoreBody(body).message(), "Bad data format") << Quoted(body);
  }
  EXPECT_EQ(Must(db->DbSize()), 0);
}

TEST_F(DumpTest, AChangedPayloadIsRefusedOrMakesAKeyThatGoesRound) {
  FillWithEveryType();
  std::mt19937 random(1);
  int accepted = 0;
  for (const char* key : {"list", "set", "zset", "hash", "stream"}) {
    const std::string payload = Must(db->Execute({"DUMP", key})).text;
    for (int round = 0; round < 300; ++round) {
      std::string body = payload.substr(0, payload.size() - 10);
      body[random() % body.size()] = static_cast<char>(random());
      if (!RestoreBody(body).ok()) continue;
      const Value again = Must(db->Execute({"DUMP", "key"}));
      if (again.kind == Value::Kind::kNull) continue;  // its fields had expired
      ++accepted;
      ASSERT_OK(db->Execute({"RESTORE", "key", "0", again.text, "REPLACE"})) << Quoted(body);
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST_F(DumpTest, BadTextNamesItsLineAndCause) {
  const std::string good = R"({"key":"a","type":"string","value":"1"})"
                           "\n";
  std::string many;
  for (int i = 0; i < 2000; ++i) many += Cat(i, ",");
  const std::pair<std::string, std::string> cases[] = {
      {good + R"({"key":"b","type":"string")", "line 2, at byte offset 40: the line ends"},
      {R"({"key":"a","type":"string","value":"1","ttl":5})", "\"ttl\" is unknown"},
      {R"({"key":"a","type":"list","value":["1"],"more":true})", "not followed by the rest"},
      {R"({"key":"a","type":"hash","value":[["f"]]})", "expected [field, value]"},
      {R"({"key":"a","type":"stream","value":[["0-0",["f","v"]]]})", "out of order"},
      {R"({"type":"list","key":)" + std::string(100'000, '[') + std::string(100'000, ']') + "}",
       "expected a string"},
      {"SET a 1\nSET b \"open\n", "line 2, at byte offset 8: a quote"},
      {"*2\r\n$3\r\nDEL\r\n$1\r\nab\r\n", "not as long as its header says"},
      {"*2\r\n$3\r\nDEL\r\n$99999999999\r\n", "over the limit"},
      {R"({"key":"a","type":"set","value":[)" + many + "7]}", "\"7\" occurs twice"},
      {"RPUSH a 1\rRPUSH a 2\r", "carriage return"},
      {R"({"db":1.5,"key":"a","type":"string","value":"1"})", "a whole number"},
      {"\x1F\x8B\x08", "gzip"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(std::string(Restored(text).status().message()), HasSubstr(cause));
  }
}

TEST_F(DumpTest, ABadManifestIsRefused) {
  const std::pair<std::string, std::string> cases[] = {
      {"file ../x seq 1 type b\n", "is a path"},
      {"file a seq 1 type b\nfile b seq 2 type b\n", "two base files"},
      {"file a seq 2 type i\nfile b seq 2 type i\n", "do not rise"},
      {"file a seq 1\n", "line 1"},
      {std::string((1 << 20) + 1, '\n'), "limit of 1 MB"},
      {"file a seq 1 type i\n", "No such file"},
  };
  for (const auto& [text, cause] : cases) {
    std::ofstream(target.path() / "a.manifest") << text;
    EXPECT_THAT(std::string(Restore(target.path() / "db", target.path()).status().message()),
                HasSubstr(cause));
  }
}

TEST_F(DumpTest, ABackupDuringWritesIsOneMoment) {
  std::atomic<int64_t> acknowledged = 0;
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const auto next = Cat(acknowledged + 1);
      ASSERT_OK(db->Transact({"count", "list"}, [&](Transaction& both) {
        SCORIA_RETURN_IF_ERROR(both.Set("count", next).status());
        return both.RPush("list", {std::string(500, 'x')}).status();
      }));
      if (++acknowledged % 20 != 0) continue;
      EXPECT_OK(store().Flush());
    }
  });
  for (int round = 0; round < 4; ++round) {
    const int64_t before = acknowledged;
    const std::filesystem::path path = target.path() / Cat(round);
    ASSERT_OK(store().Backup(path));
    const std::unique_ptr<Db> copy = Must(Db::Open(path, options));
    const int64_t count = Must(copy->Execute({"INCRBY", "count", "0"})).integer;
    EXPECT_GE(count, before);
    EXPECT_EQ(Must(copy->Execute({"LRANGE", "list", "0", "-1"})).items.size(), count);
  }
}

TEST_F(DumpTest, ABackupOpensAsADatabase) {
  FillWithEveryType();
  ASSERT_OK(store().Backup(target.path() / "copy"));
  const std::string expected = Dumped(*db, DumpFormat::kJsonLines);
  Run({"FLUSHALL"});
  EXPECT_TRUE(absl::IsAlreadyExists(store().Backup(target.path() / "copy")));
  EXPECT_EQ(Dumped(*Must(Db::Open(target.path() / "copy", options)), DumpFormat::kJsonLines),
            expected);
}

}  // namespace
}  // namespace scoria::test
