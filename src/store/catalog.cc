#include "store/catalog.h"

namespace scoria::store {

void Catalog::AppendTo(std::string& out) const {
  AppendVarint(out, next_id);
  AppendVarint(out, horizon);
  for (const Keyspace& keyspace : keyspaces) {
    AppendVarint(out, keyspace.id);
    AppendVarint(out, keyspace.keys);
    AppendVarint(out, keyspace.expiring);
  }
}

Catalog Catalog::Decode(ByteReader& reader) {
  Catalog catalog;
  catalog.next_id = reader.TakeVarint();
  catalog.horizon = static_cast<Millis>(reader.TakeVarint());
  for (Keyspace& keyspace : catalog.keyspaces) {
    keyspace.id = reader.TakeVarint();
    keyspace.keys = static_cast<int64_t>(reader.TakeVarint());
    keyspace.expiring = static_cast<int64_t>(reader.TakeVarint());
  }
  return catalog;
}

}  // namespace scoria::store
