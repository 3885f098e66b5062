#include <gmock/gmock.h>

#include "resp/inline_command.h"
#include "resp/reply.h"
#include "resp/request_parser.h"
#include "resp/value_parser.h"
#include "support/db_fixture.h"
#include "util/glob.h"
#include "util/numbers.h"

namespace scoria::test {
namespace {

using Words = std::vector<std::string>;

// The commands in `input`, fed `step` bytes at a time, and then the error if there is one.
std::vector<Words> Parse(std::string_view input, size_t step) {
  resp::RequestParser parser;
  std::vector<Words> commands;
  for (size_t at = 0; at < input.size(); at += step) {
    parser.Append(input.substr(at, step));
    for (; parser.Next(); parser.Pop()) {
      commands.emplace_back(parser.words().begin(), parser.words().end());
    }
  }
  if (!parser.error().ok()) commands.push_back({std::string(parser.error().message())});
  return commands;
}

TEST(RequestParser, GivesTheSameCommandsHoweverTheBytesAreCut) {
  const std::string_view input =
      "*2\r\n$3\r\nGET\r\n$0\r\n\r\n\r\n*0\r\n*-1\r\nSET k \"a "
      "b\"\n*1\r\n$4\r\na\r\nb\r\n*1\r\n$9\r\ncut";
  const std::vector<Words> expected = {{"GET", ""}, {"SET", "k", "a b"}, {"a\r\nb"}};
  for (size_t step = 1; step <= input.size(); ++step) EXPECT_EQ(Parse(input, step), expected);
}

TEST(RequestParser, NamesEachProtocolError) {
  const std::pair<std::string, std::string> cases[] = {
      {"*x\r\n", "invalid multibulk length"},
      {"*9999999999\r\n", "invalid multibulk length"},
      {"*1\r\n$-1\r\n", "invalid bulk length"},
      {"*1\r\n$536870913\r\n", "invalid bulk length"},
      {"*1\r\n:1\r\n", "expected '$', got ':'"},
      {"GET \"open\n", "unbalanced quotes in request"},
      {std::string(70'000, 'a'), "too big inline request"},
      {"*" + std::string(70'000, '1'), "too big mbulk count string"},
  };
  for (const auto& [input, cause] : cases) {
    EXPECT_EQ(Parse(input, 4096), std::vector<Words>{{"Protocol error: " + cause}});
  }
}

TEST(InlineCommand, FollowsRedisQuoting) {
  EXPECT_EQ(resp::SplitInlineCommand(R"( a"b c" '\n\'' "\x41\n\q" "" )"),
            (Words{"ab c", "\\n'", "A\nq", ""}));
  EXPECT_EQ(resp::SplitInlineCommand(R"("a"b)"), std::nullopt);
}

TEST(Reply, ASpooledReplyHasTheSameBytes) {
  const ScratchDirectory scratch;
  resp::Reply spooled(&scratch.path());
  resp::Reply plain;
  for (resp::Reply* reply : {&spooled, &plain}) {
    const auto fill = [&] {
      const resp::Reply::Mark start = reply->mark();
      for (int item = 0; item < 5000; ++item) reply->Bulk(std::string(1000, 'a' + item % 26));
      reply->CloseArray(start, 5000);
    };
    const resp::Reply::Mark outer = reply->mark();
    fill();
    const resp::Reply::Mark abandoned = reply->mark();
    fill();
    reply->Truncate(abandoned);
    fill();
    reply->CloseArray(outer, 2);
  }
  EXPECT_LT(spooled.bytes().size(), 3 << 20);
  std::string sent;
  for (std::string_view piece; !(piece = Must(spooled.NextPiece())).empty();) sent += piece;
  EXPECT_TRUE(sent == plain.bytes());
  EXPECT_TRUE(spooled.empty());
  std::string_view bytes = sent;
  EXPECT_EQ(resp::TakeValue(bytes)->items.at(1).items.size(), 5000);
}

TEST(Reply, UsersBytesCannotBreakAnError) {
  resp::Reply reply;
  reply.Error(absl::InvalidArgumentError("no such 'a\r\n+OK'"));
  EXPECT_EQ(reply.bytes(), "-ERR no such 'a  +OK'\r\n");
}

TEST(Numbers, DoublesPrintAsInRedis) {
  const std::pair<double, std::string_view> cases[] = {
      {0.1, "0.1"},
      {-3, "-3"},
      {1e-7, "1e-7"},
      {1.234e-5, "1.234e-5"},
      {1e21, "1e+21"},
      {1e-6, "0.000001"},
      {-HUGE_VAL, "-inf"},
      {5e-324, "5e-324"},
      {1.2345678901234569e23, "123456789012345690000000"}};
  for (const auto& [value, text] : cases) EXPECT_EQ(NumberText(value).view(), text);
}

TEST(Numbers, SizesAreSpelledAsInRedis) {
  EXPECT_EQ(ParseSize("512mb"), 512 << 20);
  EXPECT_EQ(ParseSize("2GB"), uint64_t{2} << 30);
  EXPECT_EQ(ParseSize("1k"), 1000);
  for (const char* bad : {"", "mb", "-1", "1.5gb", "1tb", "99999999999gb"}) {
    EXPECT_EQ(ParseSize(bad), std::nullopt) << bad;
  }
}

TEST(Glob, ManyStarsDoNotTakeExponentialTime) {
  std::string pattern;
  for (int star = 0; star < 500; ++star) pattern += "a*";
  EXPECT_FALSE(GlobMatch(pattern + "b", std::string(5000, 'a')));
  EXPECT_TRUE(GlobMatch(pattern + "b", std::string(5000, 'a') + "b"));
}

}  // namespace
}  // namespace scoria::test
