#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "scoria/db.h"

namespace scoria {

// What a database holds, for `scoria stats`. Bytes are those of rows before compression. Keys that
// have expired are left out.
struct Census {
  struct Amount {
    uint64_t keys = 0;
    uint64_t bytes = 0;

    void Add(const Amount& more) {
      keys += more.keys;
      bytes += more.bytes;
    }
  };
  // A prefix, or with a type one key.
  struct Named {
    int db = 0;
    std::string name;
    std::string_view type = {};
    Amount amount = {};
  };
  struct Span {
    std::string_view name;
    std::chrono::seconds limit;
  };

  // In the order of store::Type.
  static constexpr std::array<std::string_view, 6> kTypes = {"string", "list", "set",
                                                             "zset",   "hash", "stream"};
  // A key is counted under the first span that its time to live fits in.
  static constexpr std::array<Span, 5> kSpans = {{{"minute", std::chrono::minutes(1)},
                                                  {"hour", std::chrono::hours(1)},
                                                  {"day", std::chrono::days(1)},
                                                  {"week", std::chrono::weeks(1)},
                                                  {"month", std::chrono::days(30)}}};

  Amount total;
  std::array<Amount, Db::kDatabases> databases;
  std::array<Amount, kTypes.size()> types;
  // Both have the most bytes first.
  std::vector<Named> prefixes;
  std::vector<Named> largest;
  Amount other_prefixes;
  Amount no_prefix;
  std::array<Amount, kSpans.size()> expiring_within;
  Amount expiring_later;
  Amount never_expiring;
};

struct CensusOptions {
  // A prefix runs through the first of these in a key. Not empty.
  std::string separator = ":";
  // How many prefixes, and how many keys, are named.
  size_t top = 10;
  // May be empty. Counts keys.
  std::function<void(uint64_t done, std::optional<uint64_t> total)> progress = {};
};

// Reads every row of one snapshot. The figures are exact, and memory is O(top).
absl::StatusOr<Census> TakeCensus(Db& db, const CensusOptions& options);

}  // namespace scoria
