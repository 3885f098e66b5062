// A session store: each use renews a session, and a callback hears of those that lapse.
#include <scoria/db.h>

#include <future>

#include "must.h"

namespace {

constexpr std::chrono::seconds kIdleLimit(2);

void LogIn(scoria::Db& db, const std::string& token, std::string_view user) {
  Must(db.Set("session:" + token, user, {.expiry = kIdleLimit}));
}

std::string UserOf(scoria::Db& db, const std::string& token) {
  return Must(db.GetEx("session:" + token, kIdleLimit)).value_or("nobody");
}

}  // namespace

int main() {
  const auto db = Must(scoria::Db::Open("sessions.db"));
  std::promise<void> lapsed;
  const scoria::Subscription subscription = db->OnChange([&](const scoria::KeyChange& change) {
    if (change.event == "expired" && change.key == "session:7f3a") lapsed.set_value();
  });

  LogIn(*db, "7f3a", "ann");
  std::cout << "7f3a is " << UserOf(*db, "7f3a") << '\n';
  lapsed.get_future().wait();
  std::cout << "7f3a is " << UserOf(*db, "7f3a") << '\n';
}
