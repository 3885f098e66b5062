// The library's calls, beside Get and Put on RocksDB with its default options.

#include <benchmark/benchmark.h>
#include <rocksdb/db.h>

#include <charconv>
#include <cstdlib>
#include <random>

#include "scoria/db.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::bench {
namespace {

constexpr size_t kKeys = 100'000;
constexpr size_t kBatch = 100;
constexpr std::string_view kValue =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";

// Made on the spot: fetching it from a table would cost as much as the call that is timed.
class Key {
 public:
  explicit Key(size_t number = Draw()) {
    std::to_chars(&bytes_[4], bytes_.end(), 100'000'000'000 + number);
  }
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

 private:
  static size_t Draw() {
    thread_local std::minstd_rand random(std::random_device{}());
    return random() % kKeys;
  }

  std::array<char, 16> bytes_ = {'k', 'e', 'y', ':'};
};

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
    for (size_t key = 0; key < kKeys; ++key) ValueOrRaise(db->Set(Key(key).view(), kValue));
  }

  void Open(std::unique_ptr<rocksdb::DB>& db) {
    rocksdb::Options options;
    options.create_if_missing = true;
    rocksdb::DB* opened = nullptr;
    if (!rocksdb::DB::Open(options, folder_, &opened).ok()) throw std::runtime_error("cannot open");
    db.reset(opened);
    for (size_t key = 0; key < kKeys; ++key) {
      db->Put({}, Key(key).view(), kValue).PermitUncheckedError();
    }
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
  Time<rocksdb::DB>(state, 1, [&](auto& db) { return db->Get({}, Key().view(), &value); });
}

void RocksPut(benchmark::State& state) {
  Time<rocksdb::DB>(state, 1, [](auto& db) { return db->Put({}, Key().view(), kValue); });
}

void Get(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) { return db->Get(Key().view()); });
}

void Set(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) { return db->Set(Key().view(), kValue); });
}

void SetBatched(benchmark::State& state) {
  Time<Db>(state, kBatch, [](auto& db) {
    return db->Batch([](Commands& batch) {
      for (size_t at = 0; at < kBatch; ++at) {
        SCORIA_RETURN_IF_ERROR(batch.Set(Key().view(), kValue).status());
      }
      return absl::OkStatus();
    });
  });
}

void MSet(benchmark::State& state) {
  std::vector<NameValue> pairs(kBatch);
  Time<Db>(state, kBatch, [&](auto& db) {
    const std::array<Key, kBatch> keys;
    for (size_t at = 0; at < kBatch; ++at) pairs[at] = {keys[at].view(), kValue};
    return db->MSet(pairs);
  });
}

void Transfer(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) {
    const std::string from = Cat("from:", Key().view());
    const std::string to = Cat("to:", Key().view());
    return db->Transact({from, to}, [&](Transaction& txn) {
      SCORIA_RETURN_IF_ERROR(txn.IncrBy(from, -1).status());
      return txn.IncrBy(to, 1).status();
    });
  });
}

void Execute(benchmark::State& state) {
  Time<Db>(state, 1, [](auto& db) { return db->Execute({"GET", Key().view()}); });
}

BENCHMARK(RocksGet)->UseRealTime();
BENCHMARK(RocksPut)->UseRealTime();
BENCHMARK(Get)->UseRealTime()->Threads(1)->Threads(2);
BENCHMARK(Set)->UseRealTime()->Threads(1)->Threads(2);
BENCHMARK(SetBatched)->UseRealTime();
BENCHMARK(MSet)->UseRealTime();
BENCHMARK(Transfer)->UseRealTime();
BENCHMARK(Execute)->UseRealTime();

}  // namespace
}  // namespace scoria::bench
