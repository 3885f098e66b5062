// Command arguments, and strings that are taken for HyperLogLogs.

#include "commands/session.h"
#include "fuzz/targets.h"
#include "resp/request_parser.h"
#include "resp/value_parser.h"
#include "support/db_fixture.h"
#include "util/text.h"

namespace scoria::fuzz {
namespace {

using test::Must;

bool MentionsDamage(std::string_view text) { return text.find("damaged") != text.npos; }

void RunCommands(std::string_view input) {
  const commands::CommandTable& table = commands::CommandTable::Builtin();
  commands::Session session(*EmptyDb().state().instance, table);
  // As in a server, so that a blocking command returns at once.
  uint64_t ticket = 0;
  session.DeferLogging(&ticket);
  resp::RequestParser parser;
  for (parser.Append(input); parser.Next(); parser.Pop()) {
    // A script may rightly never end.
    const commands::Command* const command = table.Find(parser.words()[0]);
    if (command != nullptr && command->group == "scripting") continue;
    resp::Reply reply;
    session.Execute(parser.words(), reply);
    if (session.blocked()) {
      session.Reset();
      continue;
    }
    std::string_view bytes = reply.bytes();
    do {
      const std::optional<Value> value = resp::TakeValue(bytes);
      Require(value.has_value(), "a reply is not whole");
      // An error may repeat the input's words.
      if (value->kind != Value::Kind::kError || MentionsDamage(input)) continue;
      Require(!MentionsDamage(value->text), value->text);
    } while (!bytes.empty() && command != nullptr && command->group == "pubsub");
    Require(bytes.empty(), "a command has two replies");
  }
}

Inputs HyperLogLogSeeds() {
  Db& db = EmptyDb();
  Inputs seeds;
  for (int count = 1; count <= 4096; ++count) {
    Must(db.Execute({"PFADD", "sketch", Cat(count)}));
    if (std::has_single_bit(static_cast<unsigned>(count))) seeds.push_back(*Must(db.Get("sketch")));
  }
  return seeds;
}

void RunHyperLogLog(std::string_view input) {
  Db& db = EmptyDb();
  Must(db.Set("sketch", input));
  db.Execute({"PFCOUNT", "sketch"}).IgnoreError();
  if (db.Execute({"PFMERGE", "merged", "sketch"}).ok()) Must(db.Execute({"PFCOUNT", "merged"}));
  if (!db.Execute({"PFADD", "sketch", "a", "b", "c"}).ok()) {
    Require(Must(db.Get("sketch")) == input, "a refused PFADD changed the string");
  }
  db.Execute({"PFCOUNT", "sketch", "merged"}).IgnoreError();
}

}  // namespace

const Target kCommands{"commands", Transcripts, RunCommands};
const Target kHyperLogLog{"hyperloglog", HyperLogLogSeeds, RunHyperLogLog};

}  // namespace scoria::fuzz
