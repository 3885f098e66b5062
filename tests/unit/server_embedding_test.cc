#include <gmock/gmock.h>

#include "scoria/server.h"
#include "server/admission.h"
#include "support/db_fixture.h"

namespace scoria::server {
namespace {

using testing::HasSubstr;

User DefaultUser(const std::vector<std::string>& rules) {
  User user(std::string(kDefaultUser), commands::CommandTable::Builtin(), true);
  EXPECT_FALSE(user.Apply(rules, true));
  return user;
}

TEST(ProtectedMode, RefusesOtherHostsOnlyWhileNoPasswordIsNeeded) {
  const Peer far{.same_host = false};
  const User open = DefaultUser({"on", "nopass"});
  EXPECT_THAT(std::string(AdmitConnection(far, {}, open, 0).message()),
              testing::StartsWith("DENIED"));
  EXPECT_TRUE(AdmitConnection({.same_host = true}, {}, open, 0).ok());
  EXPECT_TRUE(AdmitConnection(far, {.protected_mode = false}, open, 0).ok());
  EXPECT_TRUE(AdmitConnection(far, {}, DefaultUser({"on", ">secret"}), 0).ok());
  EXPECT_TRUE(AdmitConnection(far, {}, DefaultUser({"off", "nopass"}), 0).ok());
}

using EmbeddedServer = test::DbTest;

TEST_F(EmbeddedServer, TakesAFreePortAndGivesItBack) {
  auto first = Server::Start(*db, {.port = 0, .settings = {{"requirepass", "secret"}}});
  ASSERT_TRUE(first.ok()) << first.status();
  const uint16_t port = (*first)->port();
  EXPECT_THAT(Server::Start(*db, {.port = port}).status().ToString(), HasSubstr("cannot listen"));
  first->reset();
  EXPECT_TRUE(Server::Start(*db, {.port = port}).ok());
}

TEST_F(EmbeddedServer, RefusesSettingsThatItCannotHonour) {
  for (const std::string name : {"dir", "maxmemory", "nonsense", "maxclients"}) {
    EXPECT_THAT(Server::Start(*db, {.port = 0, .settings = {{name, "x"}}}).status().ToString(),
                HasSubstr(name));
  }
}

using Statistics = test::DbTest;

TEST_F(Statistics, FollowKeysLookupsAndFiles) {
  using namespace std::chrono_literals;
  ASSERT_TRUE(db->Set("stays", "v").ok());
  ASSERT_TRUE(db->Set("goes", "v", {.expiry = 1000ms}).ok());
  EXPECT_EQ(db->Statistics().databases[0].keys_with_deadline, 1U);
  Advance(2s);
  for (const char* key : {"stays", "goes", "never"}) ASSERT_TRUE(db->Get(key).ok());
  const DbStatistics after = db->Statistics();
  EXPECT_EQ(after.databases[0].keys, 1U);
  EXPECT_EQ(after.keys_expired, 1U);
  EXPECT_EQ(after.key_hits, 1U);
  EXPECT_EQ(after.key_misses, 2U);
  EXPECT_GT(after.backlog_bytes, 0U);
  ASSERT_TRUE(db->Compact().ok());
  EXPECT_EQ(db->Statistics().backlog_bytes, 0U);
  EXPECT_GT(db->Statistics().table_bytes, 0U);
}

}  // namespace
}  // namespace scoria::server
