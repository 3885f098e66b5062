#include "api/census.h"

#include <algorithm>

#include "api/state.h"
#include "store/cursor.h"
#include "store/record.h"
#include "store/snapshot.h"
#include "types/footprint.h"

namespace scoria {
namespace {

using Amount = Census::Amount;
using Named = Census::Named;

class Counter {
 public:
  explicit Counter(const CensusOptions& options) : options_(options) {}

  // Keys come in order, so those of one prefix come together.
  void Add(int db, std::string_view key, const store::Header& header, store::Millis now,
           uint64_t bytes) {
    const Amount one{1, bytes};
    const auto type = static_cast<size_t>(header.type);
    census_.total.Add(one);
    census_.databases[db].Add(one);
    census_.types[type].Add(one);
    ExpiryOf(header.deadline, now).Add(one);
    PrefixOf(db, key).Add(one);
    Rank(census_.largest, {db, std::string(key), Census::kTypes[type], one});
  }

  uint64_t keys() const { return census_.total.keys; }

  Census Finish() && {
    ClosePrefix();
    return std::move(census_);
  }

 private:
  Amount& ExpiryOf(store::Millis deadline, store::Millis now) {
    if (deadline == 0) return census_.never_expiring;
    for (size_t span = 0; span < Census::kSpans.size(); ++span) {
      if (std::chrono::milliseconds(deadline - now) <= Census::kSpans[span].limit) {
        return census_.expiring_within[span];
      }
    }
    return census_.expiring_later;
  }

  Amount& PrefixOf(int db, std::string_view key) {
    const size_t at = key.find(options_.separator);
    if (at == std::string_view::npos) return census_.no_prefix;
    const std::string_view prefix = key.substr(0, at + options_.separator.size());
    if (db != prefix_.db || prefix != prefix_.name) {
      ClosePrefix();
      prefix_ = {db, std::string(prefix)};
    }
    return prefix_.amount;
  }

  void ClosePrefix() {
    if (prefix_.amount.keys != 0) census_.other_prefixes.Add(Rank(census_.prefixes, prefix_));
  }

  // Returns the amount that no longer has a place in `ranking`.
  Amount Rank(std::vector<Named>& ranking, Named item) const {
    const auto bytes = [](const Named& named) { return named.amount.bytes; };
    const auto place = std::ranges::upper_bound(ranking, bytes(item), std::greater(), bytes);
    ranking.insert(place, std::move(item));
    if (ranking.size() <= options_.top) return {};
    const Amount dropped = ranking.back().amount;
    ranking.pop_back();
    return dropped;
  }

  const CensusOptions& options_;
  Census census_;
  Named prefix_;
};

Census Count(Context context, const CensusOptions& options) {
  store::Store& store = context.instance->store();
  const std::shared_ptr<const store::Snapshot> snapshot = ValueOrRaise(store.TakeSnapshot());
  context.snapshot = snapshot.get();
  uint64_t total = 0;
  for (const store::Keyspace& keyspace : snapshot->keyspaces()) total += keyspace.keys;

  Counter counter(options);
  store::Edit view(store, {.snapshot = snapshot.get()});
  for (context.db = 0; context.db < store::kDatabases; ++context.db) {
    store::Cursor keys(view, {store::Family::kKeys, view.KeyspaceOf(context.db)});
    while (keys.Next()) {
      const std::optional<uint64_t> bytes = ValueOrRaise(
          BytesOf(context, keys.suffix(), /*samples=*/std::numeric_limits<uint64_t>::max()));
      if (!bytes) continue;
      counter.Add(context.db, keys.suffix(), store::DecodeRecord(keys.value()).header, view.now(),
                  *bytes);
      if (options.progress) options.progress(counter.keys(), total);
    }
  }
  return std::move(counter).Finish();
}

}  // namespace

absl::StatusOr<Census> TakeCensus(Db& db, const CensusOptions& options) {
  if (options.separator.empty()) return absl::InvalidArgumentError("the separator is empty");
  try {
    return Count(db.state().context, options);
  } catch (const Fault& fault) {
    return fault.status();
  }
}

}  // namespace scoria
