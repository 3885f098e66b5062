#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "scoria/scoria.h"
#include "support/db_fixture.h"
#include "support/faulty_disk.h"
#include "util/status.h"

namespace scoria::test {
namespace {

using namespace std::chrono_literals;
using absl::IsFailedPrecondition;
using testing::ElementsAre;
using testing::HasSubstr;

using LibraryTest = DbTest;

absl::Status WriteResult(Transaction& txn) { return txn.Set("result", "written").status(); }

TEST_F(LibraryTest, BatchIsLoggedOnceAndSurvivesACrash) {
  const auto last_group = [&] {
    uint64_t ticket = 0;
    const Context context{.instance = db->state().instance.get(), .unlogged = &ticket};
    EXPECT_OK(Strings(context).Get("n"));
    return ticket;
  };
  ASSERT_OK(db->IncrBy("n", 1));
  const uint64_t before = last_group();
  ASSERT_OK(db->Batch([](Commands& batch) {
    for (int i = 0; i < 200; ++i) SCORIA_RETURN_IF_ERROR(batch.IncrBy("n", 1).status());
    return batch.Execute({"INCR", "n"}).status();
  }));
  // Background work may log a group or two meanwhile.
  EXPECT_LT(last_group() - before, 20);
  EXPECT_TRUE(store().IsLogged(last_group()));
  Crash();
  EXPECT_EQ(Must(db->Get("n")), "202");
}

TEST_F(LibraryTest, BatchKeepsItsWritesIfItFailsAndMayExceedMemory) {
  options.memory = Options::kMinMemory;
  Reopen();
  const absl::Status status = db->Batch([](Commands& batch) {
    const std::string value(32'000, 'v');
    for (int i = 0; i < 1000; ++i) EXPECT_OK(batch.Set(std::to_string(i), value));
    return absl::AbortedError("enough");
  });
  EXPECT_EQ(status, absl::AbortedError("enough"));
  EXPECT_EQ(Must(db->DbSize()), 1000);
}

TEST_F(LibraryTest, BatchFailsIfAnEarlyWriteWasLost) {
  FaultyDisk disk;
  hooks.file_system = disk.file_system();
  Reopen();
  const absl::Status status = db->Batch([&](Commands& batch) {
    disk.SetHook([](FaultyDisk::Call call, const std::filesystem::path&) {
      return call == FaultyDisk::Call::kAppend ? FaultyDisk::Outcome::kNoSpace
                                               : FaultyDisk::Outcome::kWorks;
    });
    EXPECT_OK(batch.Set("early", "1"));
    EXPECT_FALSE(db->Sync().ok());
    disk.SetHook([](auto&&...) { return FaultyDisk::Outcome::kWorks; });
    for (int i = 0; i < 3000 && !batch.Set("late", "1").ok(); ++i)
      std::this_thread::sleep_for(10ms);
    return absl::OkStatus();
  });
  EXPECT_EQ(Must(db->Get("late")), "1");
  EXPECT_THAT(status.ToString(), HasSubstr("MISCONF"));
  db.reset();
}

TEST_F(LibraryTest, SnapshotHoldsDataAndClockStillAndOutlivesItsDb) {
  ASSERT_OK(db->Set("lease", "ann", {.expiry = 1s}));
  for (int i = 0; i < 1000; ++i) ASSERT_OK(db->ZAdd("board", {{std::to_string(i), 1.0 * i}}));
  ASSERT_OK(Must(db->Select(3))->Set("elsewhere", "3"));
  std::unique_ptr<Snapshot> snapshot = Must(db->TakeSnapshot());
  Advance(2s);
  ASSERT_OK(db->FlushAll());
  ASSERT_OK(db->Set("later", "1"));
  ASSERT_OK(db->Compact());
  db.reset();

  EXPECT_EQ(Must(snapshot->Get("lease")), "ann");
  EXPECT_EQ(Must(snapshot->Execute({"GET", "later"})), Value{});
  EXPECT_EQ(Must(snapshot->DbSize()), 2);
  EXPECT_THAT(Must(snapshot->Scan(0)).keys, ElementsAre("board", "lease"));
  EXPECT_EQ(Must(snapshot->Execute({"ZUNION", "2", "board", "board"})).items.size(), 1000);
  EXPECT_FALSE(snapshot->Select(16).ok());
  snapshot = Must(snapshot->Select(3));
  EXPECT_EQ(Must(snapshot->Get("elsewhere")), "3");

  snapshot.reset();
  Reopen();
  EXPECT_EQ(Must(db->DbSize()), 1);
}

TEST_F(LibraryTest, SnapshotRefusesWrites) {
  const std::unique_ptr<Snapshot> snapshot = Must(db->TakeSnapshot());
  EXPECT_PRED1(IsFailedPrecondition, snapshot->Set("a", "1").status());
  EXPECT_PRED1(IsFailedPrecondition, snapshot->Execute({"BLPOP", "a", "0"}).status());
  EXPECT_PRED1(IsFailedPrecondition, snapshot->BLMPop({"a"}, ListEnd::kLeft, kForever).status());
  EXPECT_PRED1(IsFailedPrecondition, snapshot->Eval("return 1").status());
}

TEST_F(LibraryTest, WatchFollowsChangesAndExpiry) {
  ASSERT_OK(db->SAdd("set", {"a"}));
  ASSERT_OK(db->Set("lease", "ann", {.expiry = 1s}));
  const auto commits_after = [&](absl::FunctionRef<void()> meanwhile) {
    const std::unique_ptr<WatchedKeys> watched = Must(db->Watch({"set", "lease"}));
    meanwhile();
    const bool committed = Must(watched->Transact({"result"}, WriteResult));
    EXPECT_EQ(Must(db->Del({"result"})), committed ? 1 : 0);
    return committed;
  };
  EXPECT_TRUE(commits_after([&] { EXPECT_OK(db->SAdd("set", {"a"})); }));
  EXPECT_FALSE(commits_after([&] { EXPECT_OK(db->SAdd("set", {"b"})); }));
  EXPECT_FALSE(commits_after([&] { Advance(2s); }));
  EXPECT_FALSE(commits_after([&] { EXPECT_OK(db->FlushDb()); }));

  const std::unique_ptr<WatchedKeys> watched = Must(db->Watch({"result"}));
  db.reset();
  EXPECT_TRUE(Must(watched->Transact({}, WriteResult)));
  EXPECT_FALSE(Must(watched->Transact({}, WriteResult)));
}

TEST_F(LibraryTest, WatchLosesNoUpdateBetweenThreads) {
  const auto increment = [&] {
    for (int done = 0; done < 50;) {
      const std::unique_ptr<WatchedKeys> watched = Must(db->Watch({"n"}));
      const std::string next = std::to_string(std::stoi(Must(db->Get("n")).value_or("0")) + 1);
      const auto write = [&](Transaction& txn) { return txn.Set("n", next).status(); };
      if (Must(watched->Transact({}, write))) ++done;
    }
  };
  {
    const std::jthread threads[] = {std::jthread(increment), std::jthread(increment),
                                    std::jthread(increment)};
  }
  EXPECT_EQ(Must(db->Get("n")), "150");
}

TEST_F(LibraryTest, TransactionSpansDatabases) {
  const std::unique_ptr<Db> fifth = Must(db->Select(5));
  for (const absl::Status& outcome : {absl::AbortedError("undo"), absl::OkStatus()}) {
    const auto body = [&](Transaction& txn) {
      EXPECT_OK(txn.Select(5, WriteResult));
      EXPECT_FALSE(txn.Select(16, WriteResult).ok());
      EXPECT_EQ(Must(txn.Execute({"INCR", "result"})).integer, 1);
      EXPECT_PRED1(IsFailedPrecondition, txn.Execute({"GET", "unnamed"}).status());
      return outcome;
    };
    EXPECT_EQ(db->Transact({"result"}, body), outcome);
    EXPECT_EQ(Must(fifth->Exists({"result"})) + Must(db->Exists({"result"})), outcome.ok() ? 2 : 0);
  }
  EXPECT_EQ(Must(fifth->Get("result")), "written");
}

TEST_F(LibraryTest, WhatWouldDeadlockInATransactionIsRefused) {
  EXPECT_OK(db->Transact({"a"}, [&](Transaction& txn) {
    EXPECT_PRED1(IsFailedPrecondition, db->TakeSnapshot().status());
    EXPECT_PRED1(IsFailedPrecondition, db->Watch({"a"}).status());
    EXPECT_PRED1(IsFailedPrecondition, db->Compact());
    EXPECT_PRED1(IsFailedPrecondition, txn.Execute({"DEBUG", "COMPACT"}).status());
    return absl::OkStatus();
  }));
}

TEST_F(LibraryTest, CallersExceptionUndoesTheTransactionAndFreesItsKeys) {
  const auto body = [](Transaction& txn) -> absl::Status {
    EXPECT_OK(WriteResult(txn));
    throw std::logic_error("the caller's");
  };
  EXPECT_THROW(db->Transact({"result"}, body).IgnoreError(), std::logic_error);
  EXPECT_EQ(Must(db->Get("result")), std::nullopt);
}

TEST_F(LibraryTest, ExecuteRefusesSessionCommandsAndReportsScriptErrors) {
  for (const char* name :
       {"MULTI", "EXEC", "DISCARD", "WATCH", "UNWATCH", "SELECT", "SUBSCRIBE", "PUNSUBSCRIBE"}) {
    EXPECT_THAT(db->Execute({name, "1"}).status().ToString(),
                HasSubstr(std::string("FAILED_PRECONDITION: ") + name + " needs a connection"));
  }
  EXPECT_THAT(db->Execute({"EVAL", "return redis.error_reply('NOPE no')", "0"}).status().ToString(),
              HasSubstr("NOPE no"));
}

TEST_F(LibraryTest, KeysAreInspectedDumpedAndRestored) {
  ASSERT_OK(db->RPush("list", {"a", "b"}));
  const std::string payload = Must(db->DumpKey("list")).value();
  EXPECT_EQ(Must(db->DumpKey("missing")), std::nullopt);
  EXPECT_PRED1(absl::IsAlreadyExists, db->RestoreKey("list", payload));
  ASSERT_OK(db->RestoreKey("copy", payload, {.deadline = Now() + 5s}));
  EXPECT_THAT(Must(db->LRange("copy")), ElementsAre("a", "b"));
  EXPECT_EQ(Must(db->Ttl("copy")).value().left, 5s);
  ASSERT_OK(db->RestoreKey("copy", payload, {.deadline = Deadline(), .replace = true}));
  EXPECT_EQ(Must(db->ObjectEncoding("copy")), std::nullopt);
  EXPECT_EQ(Must(db->ObjectEncoding("list")), "listpack");
  EXPECT_EQ(Must(db->MemoryUsage("list")), Must(db->Execute({"MEMORY", "USAGE", "list"})).integer);
  EXPECT_EQ(Must(db->Publish("news", "nobody listens")), 0);
}

TEST_F(LibraryTest, CollectingFormsGiveWhatTheStreamingOnesDo) {
  ASSERT_OK(db->RPush("list", {"a", "b"}));
  EXPECT_EQ(Must(db->LPop("list")), "a");
  EXPECT_EQ(Must(db->LPop("missing")), std::nullopt);
  ASSERT_OK(db->HSet("hash", {{"f", "1"}, {"g", "2"}}));
  EXPECT_THAT(Must(db->HKeys("hash")), ElementsAre("f", "g"));
  EXPECT_THAT(Must(db->HVals("hash")), ElementsAre("1", "2"));
  ASSERT_OK(db->SAdd("all", {"a", "b", "c"}));
  ASSERT_OK(db->SAdd("some", {"b"}));
  EXPECT_THAT(Must(db->SDiff({"all", "some"})), ElementsAre("a", "c"));
  ASSERT_OK(db->ZAdd("zset", {{"b", 5}, {"z", 1}}));
  EXPECT_THAT(Must(db->ZCombine(ZOperation::kInter, {"all", "zset"})),
              ElementsAre(ScoredMember{"b", 6}));
  ASSERT_OK(db->GeoAdd("places", {{"near", {13.4, 52.5}}, {"far", {2.3, 48.9}}}));
  const GeoQuery query{.center = GeoPoint{13.4, 52.5}, .shape = GeoCircle{1000}};
  EXPECT_EQ(Must(db->GeoSearchStore("found", "places", query)), 1);
  EXPECT_EQ(Must(db->ZScore("found", "near")), Must(db->ZScore("places", "near")));
}

TEST_F(LibraryTest, TheLogHookHearsOfAFailingDisk) {
  FaultyDisk disk;
  std::promise<std::string> logged;
  std::once_flag once;
  hooks.file_system = disk.file_system();
  options.log = [&](LogLevel level, std::string_view message) {
    if (level != LogLevel::kError) return;
    std::call_once(once, [&] { logged.set_value(std::string(message)); });
  };
  Reopen();
  disk.SetHook([](FaultyDisk::Call, const auto&) { return FaultyDisk::Outcome::kNoSpace; });
  EXPECT_FALSE(db->Set("key", "value").ok());
  disk.SetHook(nullptr);
  db.reset();
  std::future<std::string> message = logged.get_future();
  ASSERT_EQ(message.wait_for(0s), std::future_status::ready);
  EXPECT_THAT(message.get(), HasSubstr("writes are refused"));
}

// The text of an error, which it frees.
std::string ErrorOf(scoria_reply* reply) {
  EXPECT_EQ(scoria_reply_kind(reply), SCORIA_ERROR);
  std::string text = scoria_reply_text(reply, nullptr);
  scoria_reply_free(reply);
  return text;
}

TEST(CApiTest, RefusesBadArguments) {
  const ScratchDirectory scratch;
  const std::string dir = scratch.path() / "db";
  const auto refusal = [](const char* directory, size_t memory, unsigned flags) {
    scoria_reply* error = nullptr;
    EXPECT_EQ(scoria_open(directory, memory, flags, &error), nullptr);
    return ErrorOf(error);
  };
  EXPECT_THAT(refusal(nullptr, 0, 0), HasSubstr("null pointer"));
  EXPECT_THAT(refusal(dir.c_str(), 0, 64), HasSubstr("flag"));
  EXPECT_THAT(refusal(dir.c_str(), 1, 0), HasSubstr("too small"));
  EXPECT_THAT(refusal(dir.c_str(), 0, SCORIA_MUST_EXIST), HasSubstr(dir));

  scoria_db* const db = scoria_open(dir.c_str(), 0, 0, nullptr);
  ASSERT_NE(db, nullptr);
  EXPECT_EQ(scoria_select(db, 16, nullptr), nullptr);
  const char* const words[] = {"GET", nullptr};
  EXPECT_THAT(ErrorOf(scoria_execute(db, 2, words, nullptr)), HasSubstr("null pointer"));
  EXPECT_EQ(ErrorOf(scoria_execute(db, 1, words, nullptr)),
            "ERR wrong number of arguments for 'get' command");
  const char* const script[] = {"EVAL", "return redis.error_reply('NOPE no')", "0"};
  EXPECT_EQ(ErrorOf(scoria_execute(db, 3, script, nullptr)), "NOPE no");
  EXPECT_THAT(ErrorOf(scoria_execute(db, 0, nullptr, nullptr)), HasSubstr("empty"));
  EXPECT_EQ(ErrorOf(nullptr), "out of memory");
  scoria_close(db);
}

void Fill(Db& db) {
  for (int i = 0; i < 1000; ++i) {
    const std::string item = std::to_string(i);
    ASSERT_OK(db.Execute({"RPUSH", "list", item}));
    ASSERT_OK(db.Execute({"ZADD", "zset", item, item}));
    ASSERT_OK(db.Execute({"SADD", "set", item}));
  }
}

TEST_F(LibraryTest, VisitorInATransactionMayNotWriteWhatIsBeingRead) {
  Fill(*db);
  ASSERT_OK(db->TransactAll([](Transaction& txn) {
    int seen = 0;
    EXPECT_OK(txn.LRangeEach("list", 0, -1, [&](std::string_view item) {
      EXPECT_EQ(item, std::to_string(seen++));
      EXPECT_TRUE(IsFailedPrecondition(txn.Execute({"RPOP", "list"}).status()));
      EXPECT_TRUE(IsFailedPrecondition(txn.FlushDb()));
      EXPECT_TRUE(IsFailedPrecondition(txn.Eval("return 1").status()));
      EXPECT_EQ(Must(txn.LLen("list")), 1000);
      return txn.IncrBy("other", 1).ok();
    }));
    EXPECT_OK(txn.ZRangeEach("zset", RankRange{}, {}, [&](std::string_view member, double) {
      ++seen;
      return IsFailedPrecondition(txn.ZRem("zset", {member}).status());
    }));
    EXPECT_EQ(seen, 2000);
    EXPECT_OK(txn.KeysEach("*", [&](std::string_view key) {
      EXPECT_TRUE(IsFailedPrecondition(txn.Del({key}).status()));
      return true;
    }));
    return txn.Eval("redis.call('LLEN', 'list') return redis.call('RPOP', 'list')").status();
  }));
  EXPECT_EQ(Must(db->LLen("list")), 999);
  EXPECT_EQ(Must(db->ZCard("zset")), 1000);
  EXPECT_EQ(Must(db->Get("other")), "1000");
}

TEST_F(LibraryTest, VisitorInATransactionMayNotUseWhatIsBeingTakenFrom) {
  Fill(*db);
  ASSERT_OK(db->Execute({"XGROUP", "CREATE", "stream", "group", "0", "MKSTREAM"}));
  ASSERT_OK(db->Execute({"XADD", "stream", "*", "field", "value"}));
  ASSERT_OK(db->TransactAll([](Transaction& txn) {
    const auto use = [&](std::string_view key) {
      EXPECT_TRUE(IsFailedPrecondition(txn.Exists({key}).status()));
      EXPECT_TRUE(IsFailedPrecondition(txn.Del({key}).status()));
      return txn.IncrBy("taken", 1).ok();
    };
    EXPECT_OK(txn.LPopEach("list", ListEnd::kLeft, 300, [&](auto) { return use("list"); }));
    EXPECT_OK(txn.ZPopEach("zset", ZEnd::kMin, 300, [&](auto, auto) { return use("zset"); }));
    EXPECT_OK(txn.SPopInto("set", 300, [&](auto) { use("set"); }));
    const StreamSource source{.key = "stream"};
    return txn.XReadGroupEach({"group", "ann"}, {source}, {},
                              [&](size_t, const StreamEntryView&) { return use("stream"); });
  }));
  EXPECT_EQ(Must(db->Get("taken")), "901");
  EXPECT_EQ(Must(db->LLen("list")), 700);
  EXPECT_EQ(Must(db->ZCard("zset")), 700);
  EXPECT_EQ(Must(db->SCard("set")), 700);
}

TEST_F(LibraryTest, MaintenanceByNameFailsUnderALockInsteadOfDeadlocking) {
  ASSERT_OK(db->Execute({"RPUSH", "list", "a", "b"}));
  const std::unique_ptr<Snapshot> snapshot = Must(db->TakeSnapshot());
  for (const std::string_view work : {"COMPACT", "FLUSH"}) {
    ASSERT_OK(db->Transact({"result"}, [&](Transaction& txn) {
      EXPECT_TRUE(IsFailedPrecondition(db->Execute({"DEBUG", work}).status()));
      EXPECT_TRUE(IsFailedPrecondition(snapshot->Execute({"DEBUG", work}).status()));
      return WriteResult(txn);
    }));
    // A read lets its locks go.
    EXPECT_OK(db->LRangeEach("list", 0, -1, [&](std::string_view) {
      EXPECT_OK(db->Execute({"DEBUG", work}));
      return true;
    }));
  }
}

TEST_F(LibraryTest, ReadOnlyScriptsAndTheListOfLibraries) {
  ASSERT_OK(db->Set("k", "v"));
  EXPECT_EQ(Must(db->EvalRo("return redis.call('GET', KEYS[1])", {"k"})).text, "v");
  EXPECT_FALSE(db->EvalRo("return redis.call('DEL', KEYS[1])", {"k"}).ok());
  const std::string source =
      "#!lua name=lib\n"
      "local function get(keys) return redis.call('GET', keys[1]) end\n"
      "redis.register_function('unmarked', get)\n"
      "redis.register_function{function_name='get', callback=get, flags={'no-writes'}}";
  ASSERT_OK(db->FunctionLoad(source));
  EXPECT_EQ(Must(db->FCallRo("get", {"k"})).text, "v");
  EXPECT_FALSE(db->FCallRo("unmarked", {"k"}).ok());
  EXPECT_THAT(Must(db->FunctionList()), ElementsAre(testing::Pair("lib", source)));
  ASSERT_OK(db->FunctionFlush());
  EXPECT_TRUE(Must(db->FunctionList()).empty());
}

}  // namespace
}  // namespace scoria::test
