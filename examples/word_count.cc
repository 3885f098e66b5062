// A service that serves its own database. It counts the words on its standard input, and meanwhile
//   redis-cli -p PORT ZRANGE words 0 9 REV WITHSCORES
// shows the commonest.
#include <scoria/db.h>
#include <scoria/server.h>

#include "must.h"

int main() {
  const auto db = Must(scoria::Db::Open("word_count.db", {.fsync = scoria::Fsync::kEverySecond}));
  const auto server = Must(scoria::Server::Start(*db, {.port = 0, .threads = 1}));
  std::cout << "listening on port " << server->port() << '\n' << std::flush;

  for (std::string word; std::cin >> word;) Must(db->ZIncrBy("words", word, 1));
  std::cout << Must(db->ZCard("words")) << " different words\n";
}
