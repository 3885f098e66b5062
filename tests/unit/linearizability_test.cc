// Runs commands on several threads at once, and looks for an order of them, consistent with real
// time, in which a model that runs one at a time gives the same replies.

#include <barrier>
#include <iostream>
#include <map>
#include <random>
#include <set>
#include <thread>

#include "absl/strings/str_join.h"
#include "commands/session.h"
#include "support/db_fixture.h"
#include "support/history.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using Words = std::vector<std::string>;
// One command, or with more, those of a MULTI.
using Request = std::vector<Words>;

constexpr int kThreads = 4;
constexpr int kCallsPerThread = 10;

std::string Integer(size_t number) { return Cat(":", number, "\r\n"); }
std::string Bulk(const std::string& text) { return Cat("$", text.size(), "\r\n", text, "\r\n"); }
std::string Array(const Words& items) {
  return Cat("*", items.size(), "\r\n", absl::StrJoin(items, ""));
}

class Model {
 public:
  std::string Run(int client, const Request& request) {
    if (request.size() == 1) return RunCommand(client, request[0]);
    watched_[client].clear();
    if (std::exchange(tripped_[client], false)) return "*-1\r\n";
    Words replies;
    for (const Words& command : request) replies.push_back(RunCommand(client, command));
    return Array(replies);
  }

  auto operator<=>(const Model&) const = default;

 private:
  std::string RunCommand(int client, const Words& words) {
    const std::string& name = words[0];
    const std::string& key = words[1];
    if (name == "WATCH") {
      watched_[client].insert(key);
    } else if (name == "SET" || name == "MSET") {
      for (size_t at = 1; at + 1 < words.size(); at += 2) Text(words[at]) = words[at + 1];
    } else if (name == "APPEND") {
      return Integer((Text(key) += words[2]).size());
    } else if (name == "COPY") {
      Text(words[2]) = texts_[key];
      return Integer(1);
    } else if (name == "GET") {
      return Bulk(texts_[key]);
    } else if (name == "MGET") {
      return Array({Bulk(texts_[key]), Bulk(texts_[words[2]])});
    } else if (name == "EVAL") {
      std::swap(Text("a"), Text("b"));
      return Bulk(texts_["a"]);
    } else {
      return RunListCommand(words);
    }
    return "+OK\r\n";
  }

  std::string RunListCommand(const Words& words) {
    const std::string& name = words[0];
    Words& list = lists_[words[1]];
    if (name == "LLEN") return Integer(list.size());
    if (name == "RPUSH") {
      list.push_back(words[2]);
      return Integer(list.size());
    }
    if (list.empty()) return name.starts_with("B") ? "*-1\r\n" : "$-1\r\n";
    const std::string head = list.front();
    list.erase(list.begin());
    if (name.ends_with("LMOVE")) lists_[words[2]].push_back(head);
    return name == "BLPOP" ? Array({Bulk(words[1]), Bulk(head)}) : Bulk(head);
  }

  // For writing.
  std::string& Text(const std::string& key) {
    for (int client = 0; client < kThreads; ++client) {
      tripped_[client] |= watched_[client].contains(key);
    }
    return texts_[key];
  }

  std::map<std::string, std::string> texts_ = {{"a", "a"}, {"b", "b"}};
  std::map<std::string, Words> lists_ = {{"p", {}}, {"q", {}}};
  std::array<std::set<std::string>, kThreads> watched_;
  std::array<bool, kThreads> tripped_ = {};
};

struct Call {
  Request request;
  std::string reply;
  int began;
  int ended;
};
using History = std::array<std::vector<Call>, kThreads>;

// Wing and Gong's search, which remembers where it has been.
class Search {
 public:
  explicit Search(const History& history) : history_(history) {}

  bool FindsOrder(const Model& model = {}, std::array<size_t, kThreads> done = {}) {
    if (!visited_.emplace(done, model).second) return false;
    int first_end = INT_MAX;
    for (int client = 0; client < kThreads; ++client) {
      if (done[client] == history_[client].size()) continue;
      first_end = std::min(first_end, history_[client][done[client]].ended);
    }
    for (int client = 0; client < kThreads; ++client) {
      if (done[client] == history_[client].size()) continue;
      const Call& call = history_[client][done[client]];
      Model after = model;
      if (call.began > first_end || after.Run(client, call.request) != call.reply) continue;
      ++done[client];
      if (FindsOrder(after, done)) return true;
      --done[client];
    }
    return first_end == INT_MAX;
  }

 private:
  const History& history_;
  std::set<std::pair<std::array<size_t, kThreads>, Model>> visited_;
};

std::string Describe(const History& history) {
  std::string text;
  for (const std::vector<Call>& calls : history) {
    for (const Call& call : calls) {
      text += Cat("\n", call.began, "..", call.ended, " ", testing::PrintToString(call.request),
                  " ", testing::PrintToString(call.reply));
    }
    text += "\n";
  }
  return text;
}

Request Draw(std::mt19937_64& random, const std::string& token) {
  constexpr char kSwap[] =
      "local a, b = redis.call('GET', 'a'), redis.call('GET', 'b') "
      "redis.call('MSET', 'a', b, 'b', a) return b";
  const auto [x, y] = random() % 2 == 0 ? std::pair("a", "b") : std::pair("b", "a");
  const auto [from, to] = random() % 2 == 0 ? std::pair("p", "q") : std::pair("q", "p");
  const Request choices[] = {
      {{"GET", x}},
      {{"MGET", x, y}},
      {{"APPEND", x, token}},
      {{"APPEND", x, token}},
      {{"SET", x, token, "KEEPTTL"}},
      {{"MSET", x, token, y, token}},
      {{"COPY", x, y, "REPLACE"}},
      {{"EVAL", kSwap, "2", x, y}},
      {{"WATCH", x}},
      {{"WATCH", x}},
      {{"GET", x}, {"APPEND", y, token}},
      {{"APPEND", x, token}, {"RPUSH", to, token}, {"LPOP", from}},
      {{"RPUSH", to, token}},
      {{"RPUSH", to, token}},
      {{"LLEN", from}},
      {{"LMOVE", from, to, "LEFT", "RIGHT"}},
      {{"BLPOP", from, "0.003"}},
      {{"BLMOVE", from, to, "LEFT", "RIGHT", "0.003"}},
  };
  return choices[random() % std::size(choices)];
}

// Returns the last reply. The first attempt is an event loop's, which may not wait.
std::string Send(commands::Session& session, Request request) {
  if (request.size() > 1) {
    request.insert(request.begin(), {"MULTI"});
    request.push_back({"EXEC"});
  }
  std::string last;
  for (const Words& command : request) {
    const std::vector<std::string_view> words(command.begin(), command.end());
    resp::Reply reply;
    const bool sleeps = command[0].starts_with("B");
    if (!session.Execute(words, reply, sleeps)) session.Execute(words, reply);
    last = reply.bytes();
  }
  return last;
}

class Linearizability : public DbTest {
 protected:
  // A key with a deadline reads the clock between loading and saving, so a pause there lets other
  // threads in, however few cores there are.
  Linearizability() {
    options.clock = [this] {
      std::this_thread::sleep_for(std::chrono::microseconds(20));
      return Now();
    };
    Reopen();
  }

  History Record(uint64_t seed) {
    EXPECT_OK(db->FlushAll());
    for (const char* key : {"a", "b"}) EXPECT_OK(db->Execute({"SET", key, key, "EX", "100"}));
    History history;
    std::atomic<int> time = 0;
    std::barrier start(kThreads);
    const auto act = [&](int client) {
      commands::Session session(*db->state().instance, commands::CommandTable::Builtin());
      std::mt19937_64 random(seed * kThreads + client);
      start.arrive_and_wait();
      for (int number = 0; number < kCallsPerThread; ++number) {
        Call call{.request = Draw(random, Cat("<", client, number, ">")), .began = ++time};
        call.reply = Send(session, call.request);
        call.ended = ++time;
        history[client].push_back(std::move(call));
      }
    };
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int client = 0; client < kThreads; ++client) threads.emplace_back(act, client);
    if (seed % 8 == 0) Must(store().TakeSnapshot());  // which writes every row back
    threads.clear();
    return history;
  }
};

TEST_F(Linearizability, EveryHistoryHasAnOrder) {
  int overlapping = 0;
  const int histories = Rounds(200);
  for (int seed = 0; seed < histories; ++seed) {
    const History history = Record(seed);
    ASSERT_TRUE(Search(history).FindsOrder()) << "seed " << seed << Describe(history);
    for (const std::vector<Call>& calls : history) {
      for (const Call& call : calls) overlapping += call.ended > call.began + 1 ? 1 : 0;
    }
  }
  EXPECT_GT(overlapping, histories);
  std::cout << histories << " histories, with " << overlapping << " calls that overlapped\n";
}

TEST(Search, RefusesAStaleReadOnlyAfterTheWriteHasEnded) {
  const Call write{{{"SET", "a", "new"}}, "+OK\r\n", 1, 3};
  EXPECT_TRUE(Search({{{write}, {Call{{{"GET", "a"}}, Bulk("a"), 2, 4}}}}).FindsOrder());
  EXPECT_FALSE(Search({{{write}, {Call{{{"GET", "a"}}, Bulk("a"), 4, 5}}}}).FindsOrder());
}

}  // namespace
}  // namespace scoria::test
