#include "support/history.h"

#include <cstdlib>
#include <random>

#include "commands/session.h"
#include "support/db_fixture.h"
#include "types/run.h"
#include "util/hash.h"
#include "util/text.h"

namespace scoria::test {
namespace {

using Words = std::vector<std::string>;

// Runs commands inside one edit, as EXEC does.
class Script {
 public:
  Script(Db& db, Edit& edit)
      : session_(*db.state().instance, commands::CommandTable::Builtin()),
        context_(db.state().context) {
    context_.edit = &edit;
  }

  // Returns the encoded reply.
  std::string Run(const Words& words) {
    const std::vector<std::string_view> views(words.begin(), words.end());
    resp::Reply reply;
    RaiseIfError(session_.Run(*Must(session_.table().Resolve(views)), views, context_, reply));
    return std::string(reply.bytes());
  }

  const Context& context() const { return context_; }

 private:
  commands::Session session_;
  Context context_;
};

std::vector<Words> CommandsOfStep(uint64_t seed, int64_t step) {
  std::mt19937_64 random(seed * 1'000'003 + step);
  const auto below = [&](uint64_t bound) { return Cat(random() % bound); };
  const auto bytes = [&](uint64_t most) {
    std::string value(1 + random() % most, '\0');
    for (size_t at = 0; at < value.size(); at += 16) value[at] = static_cast<char>(random());
    return value;
  };
  std::vector<Words> commands = {
      {"SET", "step", Cat(step)},
      {"SET", "text:" + below(20), bytes(random() % 8 == 0 ? 100'000 : 1200)},
      {"SET", "brief:" + below(200), bytes(random() % 8 == 0 ? 20'000 : 800), "PX",
       "1" + below(999)},
      {"PERSIST", "brief:" + below(200)},
      {"SETRANGE", "sparse", below(100'000), bytes(10)},
      {"RPUSH", "queue", bytes(100), bytes(100)},
      {"LTRIM", "queue", "-300", "-1"},
      {"HSET", "hash", below(400), bytes(60), below(400), bytes(60)},
      {"HPEXPIRE", "hash", "1" + below(999), "FIELDS", "1", below(400)},
      {"SADD", "set", below(500), below(500)},
      {"SREM", "set", below(500)},
      {"ZADD", "zset", below(1000), below(600), below(1000), below(600)},
      {"XADD", "stream", "MAXLEN", "200", Cat(step, "-1"), "field", bytes(50)},
  };
  const Words occasional[] = {
      {"COPY", "zset", "copy", "REPLACE"},
      {"ZUNIONSTORE", "union", "2", "zset", "set"},
      {"COPY", "hash", "hash", "DB", "1", "REPLACE"},
      {"DEL", "copy", "union", "large"},
      {"MOVE", "copy", "1"},
      {"SWAPDB", "1", "2"},
      // Large enough to leave its edit before the edit commits.
      {"SET", "large", std::string(2'500'000, static_cast<char>(step))},
  };
  if (const uint64_t choice = random() % 100; choice < std::size(occasional)) {
    commands.push_back(occasional[choice]);
  } else if (choice == 98) {
    // So is the result of this STORE.
    Words add = {"SADD", "wide"};
    for (char letter = 'a'; letter <= 'z'; ++letter) add.emplace_back(100'000, letter);
    commands.insert(commands.end(),
                    {add, {"SUNIONSTORE", "large", "wide", "set"}, {"DEL", "wide"}});
  } else if (choice == 99) {
    commands.insert(commands.end(), {{"SELECT", "2"}, {"FLUSHDB"}});
  }
  return commands;
}

// Members come in an order that depends on the directory's seed, so unordered types are sorted.
std::string ValueOf(Script& script, const std::string& key, KeyType type) {
  switch (type) {
    case KeyType::kString:
      return script.Run({"GET", key});
    case KeyType::kList:
      return script.Run({"LRANGE", key, "0", "-1"});
    case KeyType::kSet:
      return script.Run({"SORT_RO", key, "ALPHA"});
    case KeyType::kSortedSet:
      return script.Run({"ZRANGE", key, "0", "-1", "WITHSCORES"});
    case KeyType::kStream:
      return script.Run({"XRANGE", key, "-", "+"});
    case KeyType::kHash:
      break;
  }
  Words values = {"HMGET", key};
  Words deadlines = {"HPEXPIRETIME", key, "FIELDS", "400"};
  for (int field = 0; field < 400; ++field) deadlines.push_back(values.emplace_back(Cat(field)));
  return script.Run({"HLEN", key}) + script.Run(values) + script.Run(deadlines);
}

}  // namespace

int Rounds(int quick) {
  const char* const scale = std::getenv("SCORIA_TEST_SCALE");
  return quick * (scale != nullptr ? std::stoi(scale) : 1);
}

Deadline TimeOfStep(int64_t step) {
  return Deadline(std::chrono::milliseconds(1'800'000'000'000 + 10 * step));
}

absl::Status RunStep(Db& db, uint64_t seed, int64_t step) {
  return WriteEverything(db.state().context, [&](Edit& edit) {
    Script script(db, edit);
    for (const Words& command : CommandsOfStep(seed, step)) script.Run(command);
    return absl::OkStatus();
  });
}

int64_t LastStep(Db& db) { return std::stoll(Must(db.Get("step")).value_or("0")); }

std::map<std::string, uint64_t> Contents(Db& db) {
  std::map<std::string, uint64_t> contents;
  const absl::Status undone = absl::CancelledError("read only");
  const absl::Status status = ReadEverything(db.state().context, [&](Edit& edit) {
    Script script(db, edit);
    Keys keys(script.context());
    for (int number = 0; number < 3; ++number) {
      script.Run({"SELECT", Cat(number)});
      for (const std::string& key : Must(keys.Scan(0, {.count = 1'000'000})).keys) {
        if (const std::optional<KeyType> type = Must(keys.Type(key))) {
          const std::string value = ValueOf(script, key, *type);
          // A hash whose last field had expired has gone by now.
          if (Must(keys.Exists({key})) == 0) continue;
          contents[Cat(number, " ", key)] = StableHash(script.Run({"PEXPIRETIME", key}) + value, 0);
        }
      }
      contents[Cat(number, " has keys")] = Must(keys.DbSize());
    }
    return undone;
  });
  if (status != undone) throw std::runtime_error(status.ToString());
  return contents;
}

}  // namespace scoria::test
