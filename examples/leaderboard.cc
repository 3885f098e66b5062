#include <scoria/db.h>

#include <iostream>

absl::Status Play(scoria::Db& db) {
  auto added = db.ZAdd("scores", {{"ann", 310}, {"bob", 250}, {"cyd", 180}, {"dee", 90}});
  if (!added.ok()) return added.status();
  auto bonus = db.ZIncrBy("scores", "cyd", 100);  // on disk when it returns
  if (!bonus.ok()) return bonus.status();

  auto top = db.ZRange("scores", scoria::RankRange{0, 2}, {.reverse = true});
  if (!top.ok()) return top.status();
  for (const auto& [player, score] : *top) std::cout << player << ' ' << score << '\n';
  return absl::OkStatus();
}

int main() {
  auto db = scoria::Db::Open("leaderboard.db");
  const absl::Status status = db.ok() ? Play(**db) : db.status();
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
