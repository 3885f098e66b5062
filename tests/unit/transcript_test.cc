// Replays tests/cases/*.cases in process. tests/cases/README.md has the format.

#include <fstream>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "commands/session.h"
#include "resp/inline_command.h"
#include "resp/value_parser.h"
#include "support/db_fixture.h"

namespace scoria::test {
namespace {

using nlohmann::json;

bool IsUtf8(const std::string& text) {
  try {
    return !json(text).dump().empty();
  } catch (const json::type_error&) {
    return false;
  }
}

json ToJson(const Value& value) {
  switch (value.kind) {
    case Value::Kind::kNull:
      return nullptr;
    case Value::Kind::kStatus:
      return {{"status", value.text}};
    case Value::Kind::kError:
      return {{"error", value.text}};
    case Value::Kind::kInteger:
      return value.integer;
    case Value::Kind::kString:
      return IsUtf8(value.text) ? json(value.text)
                                : json{{"hex", absl::BytesToHexString(value.text)}};
    default:
      json items = json::array();
      for (const Value& item : value.items) items.push_back(ToJson(item));
      return items;
  }
}

// Reduces a reply to what its line's marker says must be equal.
std::string Comparable(json reply, std::string_view marker) {
  if (marker == ">?") {
    if (!reply.is_object()) return reply.type_name();
    return reply.contains("hex") ? "string" : reply.begin().key();
  }
  if (marker == ">~" && reply.is_array()) std::sort(reply.begin(), reply.end());
  return reply.dump();
}

std::vector<std::string> CaseFiles() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(TESTS_DIR "/cases")) {
    if (file.path().extension() == ".cases") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

class TranscriptTest : public DbTest, public testing::WithParamInterface<std::string> {
 protected:
  void StartCase() {
    ASSERT_OK(db->FlushAll());
    session_.emplace(*db->state().instance, commands::CommandTable::Builtin());
  }

  // As the server does it: first as on an event loop, and then as on a worker.
  json Send(std::string_view line) {
    const std::vector<std::string> words = resp::SplitInlineCommand(line).value();
    const std::vector<std::string_view> views(words.begin(), words.end());
    resp::Reply reply;
    if (!session_->Execute(views, reply, /*may_wait=*/false)) session_->Execute(views, reply);
    std::string_view bytes = reply.bytes();
    const Value value = resp::TakeValue(bytes).value();
    EXPECT_EQ(bytes, "") << "more than one reply";
    return ToJson(value);
  }

 private:
  std::optional<commands::Session> session_;
};

TEST_P(TranscriptTest, RepliesAsRedisDid) {
  const std::string path = TESTS_DIR "/cases/" + GetParam() + ".cases";
  std::ifstream file(path);
  int number = 0;
  int commands = 0;
  for (std::string line; ++number, std::getline(file, line);) {
    if (line.starts_with("== ")) {
      StartCase();
    } else if (line.starts_with("! sleep ")) {
      Advance(std::chrono::milliseconds(std::lround(std::stod(line.substr(8)) * 1000)));
    } else if (line.starts_with('>')) {
      const testing::ScopedTrace trace(path.c_str(), number++, line);
      const std::string marker = line.substr(0, line.find(' '));
      std::string expected;
      ASSERT_TRUE(std::getline(file, expected) && expected.starts_with("= "));
      EXPECT_EQ(Comparable(Send(line.substr(marker.size())), marker),
                Comparable(json::parse(expected.substr(2)), marker));
      ++commands;
    }
  }
  EXPECT_GT(commands, 0);
}

INSTANTIATE_TEST_SUITE_P(Cases, TranscriptTest, testing::ValuesIn(CaseFiles()),
                         [](const auto& file) { return file.param; });

}  // namespace
}  // namespace scoria::test
