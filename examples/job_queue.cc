// A reliable job queue. A job stays on the list "taken" while it is worked on, so a crash loses
// none, and leaves that list in the transaction that records its result, so none counts twice.
#include <scoria/db.h>

#include <thread>

#include "must.h"

namespace {

using scoria::ListEnd;

void Work(scoria::Db& db) {
  constexpr std::chrono::milliseconds kPatience(200);
  while (auto job = Must(db.BLMove("jobs", "taken", ListEnd::kLeft, ListEnd::kRight, kPatience))) {
    const int64_t number = std::stoll(*job);
    Must(db.Transact({"taken", "sum"}, [&](scoria::Transaction& txn) {
      Must(txn.LRem("taken", 1, *job));
      return txn.IncrBy("sum", number * number).status();
    }));
  }
}

}  // namespace

int main() {
  const auto db = Must(scoria::Db::Open("job_queue.db"));
  // Puts back what an earlier run had taken and not finished.
  while (Must(db->LMove("taken", "jobs", ListEnd::kRight, ListEnd::kLeft))) {
  }

  // A hundred writes, and one wait for the disk.
  Must(db->Batch([](scoria::Commands& batch) {
    for (int job = 1; job <= 100; ++job) Must(batch.RPush("jobs", {std::to_string(job)}));
    return absl::OkStatus();
  }));

  std::vector<std::thread> workers(4);
  for (std::thread& worker : workers) worker = std::thread(Work, std::ref(*db));
  for (std::thread& worker : workers) worker.join();
  std::cout << "the squares add up to " << Must(db->Get("sum")).value_or("0") << '\n';
}
