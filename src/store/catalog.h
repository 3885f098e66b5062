#pragma once

#include <array>
#include <string>

#include "store/layout.h"

namespace scoria::store {

// What a numbered database holds at present. FLUSHDB replaces it and SWAPDB moves it.
struct Keyspace {
  Id id = 0;
  int64_t keys = 0;      // including those that have expired and are not yet swept
  int64_t expiring = 0;  // keys that have a deadline

  friend bool operator==(const Keyspace&, const Keyspace&) = default;
};

using Keyspaces = std::array<Keyspace, kDatabases>;

// The counters that are logged with the commit group that changes them.
struct Catalog {
  Keyspaces keyspaces = {};
  Id next_id = kFirstId;
  // Compaction may drop what expired by this time, so the clock never reads less.
  Millis horizon = 0;

  void AppendTo(std::string& out) const;
  static Catalog Decode(ByteReader& reader);

  friend bool operator==(const Catalog&, const Catalog&) = default;
};

}  // namespace scoria::store
