#include <gmock/gmock.h>

#include <thread>

#include "commands/session.h"
#include "events/script_control.h"
#include "script/script_cache.h"
#include "support/db_fixture.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using testing::HasSubstr;

class ScriptTest : public DbTest {
 protected:
  events::ScriptControl& control() const { return db->state().instance->script_control(); }
  std::string ErrorOf(std::string_view source) const {
    return std::string(db->Eval(source).status().message());
  }
  // The reply, or nullopt if the command has to leave the event loop.
  std::optional<std::string> OnEventLoop(Names words) const {
    commands::Session session(*db->state().instance, commands::CommandTable::Builtin());
    resp::Reply reply;
    if (session.Execute(words, reply, /*may_wait=*/false)) return std::string(reply.bytes());
    EXPECT_TRUE(reply.empty());
    return std::nullopt;
  }
};

std::string LibraryReturning(int number) {
  return Cat("#!lua name=lib\nredis.register_function('f', function() return ", number, " end)");
}

constexpr std::string_view kEndless[] = {
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "local function spin() while true do end end while true do xpcall(spin, spin) end",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "local function f() for i = 1, 2 do pcall(coroutine.wrap(f)) end end f()",
    "while true do pcall(redis.pcall, 'incr', 'n') end",
};

TEST_F(ScriptTest, RunsInTheLibraryAndJoinsATransaction) {
  constexpr std::string_view kAdd = "return redis.call('incrby', KEYS[1], ARGV[1])";
  EXPECT_EQ(Must(db->Eval(kAdd, {"n"}, {"2"})).integer, 2);
  const absl::Status undone = db->TransactAll([&](Transaction& txn) {
    EXPECT_EQ(Must(txn.Eval(kAdd, {"n"}, {"5"})).integer, 7);
    return absl::AbortedError("no");
  });
  EXPECT_TRUE(absl::IsAborted(undone));
  EXPECT_EQ(Must(db->Get("n")), "2");
  EXPECT_FALSE(
      db->Transact({"n"}, [&](Transaction& txn) { return txn.Eval("return 1").status(); }).ok());
}

TEST_F(ScriptTest, AFailedScriptKeepsItsWritesAcrossACrash) {
  EXPECT_THAT(ErrorOf("redis.call('set', 'k', 'v') error('stop')"), HasSubstr("stop"));
  Crash();
  EXPECT_EQ(Must(db->Get("k")), "v");
}

TEST_F(ScriptTest, LibrariesPersistAndFollowARollback) {
  EXPECT_EQ(Must(db->FunctionLoad(LibraryReturning(1))), "lib");
  EXPECT_TRUE(absl::IsAlreadyExists(db->FunctionLoad(LibraryReturning(2)).status()));
  db->TransactAll([&](Transaction& txn) {
      EXPECT_OK(txn.FunctionLoad(LibraryReturning(2), Scripts::ExistingLibrary::kReplace));
      EXPECT_EQ(Must(txn.FCall("f")).integer, 2);
      return absl::AbortedError("no");
    }).IgnoreError();
  EXPECT_EQ(Must(db->FCall("f")).integer, 1);
  ASSERT_OK(db->Execute({"flushall"}));
  Crash();
  ASSERT_OK(db->Compact());
  EXPECT_EQ(Must(db->FCall("f")).integer, 1);
  ASSERT_OK(db->FunctionDelete("lib"));
  Reopen();
  EXPECT_TRUE(absl::IsNotFound(db->FCall("f").status()));
}

TEST_F(ScriptTest, NoScriptSurvivesAKillAndItsWritesAreUndone) {
  for (const std::string_view loop : kEndless) {
    const std::jthread killer([&](const std::stop_token& stop) {
      while (!stop.stop_requested() && !db->KillScript()) std::this_thread::yield();
    });
    EXPECT_TRUE(absl::IsCancelled(db->Eval(Cat("redis.call('set', 'k', 1) ", loop)).status()))
        << loop;
    EXPECT_EQ(Must(db->Get("k")), std::nullopt);
  }
  EXPECT_FALSE(db->KillScript());
  EXPECT_EQ(Must(db->Eval("return 1")).integer, 1);
}

TEST_F(ScriptTest, ALongScriptLeavesTheEventLoopWithoutATrace) {
  int logged = 0;
  control().log = [&](int /*level*/, std::string_view /*text*/) { ++logged; };
  for (const std::string_view loop : kEndless) {
    const std::string source =
        Cat("redis.log(3, 'x') math.random() redis.call('set', 'k', 1) ", loop);
    EXPECT_EQ(OnEventLoop({"eval", source, "0"}), std::nullopt) << loop;
  }
  EXPECT_EQ(logged, 0);
  EXPECT_EQ(Must(db->Execute({"dbsize"})).integer, 0);
  // The first number of the sequence.
  EXPECT_EQ(OnEventLoop({"eval", "redis.log(3, 'x') return math.random(100)", "0"}), ":40\r\n");
  EXPECT_EQ(logged, 1);
}

TEST_F(ScriptTest, MemoryAndRecursionAreBounded) {
  control().memory_limit = 8 << 20;
  EXPECT_THAT(ErrorOf("local t = {} for i = 1, 1e9 do t[i] = {} end"), HasSubstr("memory"));
  EXPECT_THAT(ErrorOf("return string.rep('x', 1e9)"), HasSubstr("memory"));
  EXPECT_LT(control().statistics.script_memory, 1 << 20);
  const std::string shared = "local t = string.rep('x', 1e5) for i = 1, 15 do t = {t, t, t} end ";
  EXPECT_THAT(ErrorOf(shared + "return t"), HasSubstr("memory limit"));
  EXPECT_THAT(ErrorOf(shared + "return cjson.encode(t)"), HasSubstr("too large"));
  EXPECT_THAT(ErrorOf(shared + "return cmsgpack.pack(t)"), HasSubstr("too large"));
  EXPECT_THAT(ErrorOf("return ('a'):rep(3e5):find(('a?'):rep(3e5))"), HasSubstr("too complex"));
  EXPECT_THAT(ErrorOf("return cjson.new().decode_max_depth(1e9)"), HasSubstr("between"));
  EXPECT_THAT(ErrorOf("return cjson.decode(('['):rep(1e6))"), HasSubstr("nested"));
  EXPECT_THAT(ErrorOf("return cmsgpack.unpack(('\\145'):rep(1e6) .. '\\1')"),
              HasSubstr("Bad data"));
  EXPECT_OK(db->Eval("local t = {} t[1] = t return t"));
  EXPECT_THAT(db->FunctionLoad("#!lua name=a\nwhile true do end").status().ToString(),
              HasSubstr("timeout"));
}

TEST_F(ScriptTest, ALargeReplyReachesTheScriptWhole) {
  ASSERT_OK(db->Set("k", std::string(1 << 20, 'x')));
  constexpr std::string_view kRead = "return #table.concat(redis.call('mget', 'k', 'k', 'k', 'k'))";
  EXPECT_EQ(Must(db->Eval(kRead)).integer, 4 << 20);
  control().memory_limit = 3 << 20;
  EXPECT_THAT(ErrorOf(kRead), HasSubstr("memory"));
}

TEST_F(ScriptTest, EvalEvictsOnlyItsOwnLeastUsedScripts) {
  const auto cached = [&](std::string_view source) {
    const script::Sha1 digest = script::Sha1Of(source);
    return Must(db->Execute({"script", "exists", script::TextOf(digest)})).items[0].integer == 1;
  };
  ASSERT_OK(db->Eval("return 'loaded'"));
  ASSERT_OK(db->Execute({"script", "load", "return 'loaded'"}));
  for (size_t number = 0; number < script::ScriptCache::kMaxEvictable; ++number) {
    ASSERT_OK(db->Eval("return 'used'"));
    ASSERT_OK(db->Eval(Cat("return ", number)));
  }
  EXPECT_FALSE(cached("return 0"));
  EXPECT_TRUE(cached("return 1"));
  EXPECT_TRUE(cached("return 'used'"));
  EXPECT_TRUE(cached("return 'loaded'"));
}

}  // namespace
}  // namespace scoria::test
