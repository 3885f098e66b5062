// The library's calls, beside Get and Put on RocksDB with its default options.

#include <benchmark/benchmark.h>
#include <rocksdb/db.h>

#include <cstdlib>
#include <random>

#include "absl/strings/str_format.h"
#include "scoria/db.h"
#include "util/status.h"

namespace scoria::bench {
namespace {

constexpr size_t kKeys = 100'000;
constexpr size_t kBatch = 100;
constexpr std::string_view kValue =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";

const std::vector<std::string>& AllKeys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> made;
    made.reserve(kKeys);
    for (size_t key = 0; key < kKeys; ++key) made.push_back(absl::StrFormat("key:%012d", key));
    return made;
  }();
  return keys;
}

const std::string& RandomKey() {
  thread_local std::minstd_rand random(std::random_device{}());
  return AllKeys()[random() % kKeys];
}

// A database that holds every key, in a directory of its own.
template <class Database>
class Scratch {
 public:
  Scratch() : folder_(std::filesystem::temp_directory_path() / "scoria-bench-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot create " + folder_);
    Open(db_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    db_.reset();
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  Database* operator->() const { return db_.get(); }

 private:
  void Open(std::unique_ptr<Db>& db) {
    db = ValueOrRaise(Db::Open(folder_, {.fsync = Fsync::kEverySecond}));
    for (const std::string& key : AllKeys()) ValueOrRaise(db->Set(key, kValue));
  }

  void Open(std::unique_ptr<rocksdb::DB>& db) {
    rocksdb::Options options;
    options.create_if_missing = true;
    rocksdb::DB* opened = nullptr;
    if (!rocksdb::DB::Open(options, folder_, &opened).ok()) throw std::runtime_error("cannot open");
    db.reset(opened);
    for (const std::string& key : AllKeys()) db->Put({}, key, kValue).PermitUncheckedError();
  }

  std::string folder_;
  std::unique_ptr<Database> db_;
};

// Times `call` on a fresh database, which all the benchmark's threads share.
template <class Database, class Call>
void Time(benchmark::State& state, size_t items_per_call, Call call) {
  static std::optional<Scratch<Database>> db;
  if (state.thread_index() == 0) db.emplace();
  for (auto _ : state) {
    if (!call(*db).ok()) state.SkipWithError("the call failed");
  }
  state.SetItemsProcessed(static_cast<int64_t>(state.iterations() * items_per_call));
  if (state.thread_index() == 0) db.reset();
}

void RocksGet(benchmark::State& state) {
  std::string value;
  Time<rocksdb::DB>(state, 1, [&](auto& db) { return db->Get({}, RandomKey(), &value); });
}

void RocksPut(benchmark::State& state) {
  Time<rocksdb::DB>(state, 1, [](auto& db) { return db->Put({}, RandomKey(), kValue); });
}

void Get(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) { return db->Get(RandomKey()); });
}

void Set(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) { return db->Set(RandomKey(), kValue); });
}

void SetBatched(benchmark::State& state) {
  std::vector<NameValue> pairs(kBatch);
  Time<Db>(state, kBatch, [&](auto& db) {
    for (NameValue& pair : pairs) pair = {RandomKey(), kValue};
    return db->MSet(pairs);
  });
}

void Transfer(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) {
    const std::string from = "from:" + RandomKey();
    const std::string to = "to:" + RandomKey();
    return db->Transact({from, to}, [&](Transaction& txn) {
      SCORIA_RETURN_IF_ERROR(txn.IncrBy(from, -1).status());
      return txn.IncrBy(to, 1).status();
    });
  });
}

void Execute(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) { return db->Execute({"GET", RandomKey()}); });
}

BENCHMARK(RocksGet)->UseRealTime();
BENCHMARK(RocksPut)->UseRealTime();
BENCHMARK(Get)->UseRealTime()->Threads(1)->Threads(2);
BENCHMARK(Set)->UseRealTime()->Threads(1)->Threads(2);
BENCHMARK(SetBatched)->UseRealTime();
BENCHMARK(Transfer)->UseRealTime();
BENCHMARK(Execute)->UseRealTime();

}  // namespace
}  // namespace scoria::bench
