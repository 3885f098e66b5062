#include "dump/records.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "store/layout.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

template <class Named>
void RequireDistinct(const std::vector<Named>& items, std::string_view kind) {
  absl::flat_hash_set<std::string_view> names;
  for (const Named& item : items) {
    if (!names.insert(item.name).second) {
      Reject(Cat("the ", kind, " ", Quoted(item.name), " occurs twice"));
    }
  }
}

}  // namespace

StreamState::Pending* StreamState::Group::Find(StreamId id) {
  const auto found = std::ranges::lower_bound(pending, id, {}, &Pending::id);
  return found != pending.end() && found->id == id ? &*found : nullptr;
}

std::vector<StreamState::Pending> StreamState::Group::Released() const {
  std::vector<Pending> released;
  std::ranges::copy_if(pending, std::back_inserter(released),
                       [](const Pending& entry) { return entry.consumer == Pending::kReleased; });
  std::ranges::stable_sort(released, {}, &Pending::release_rank);
  return released;
}

bool Destination::BeginKeyIn(uint64_t db, Key key) {
  if (db >= store::kDatabases) {
    Unsupported(db, key.name, DatabaseBeyond());
    return false;
  }
  key.db = static_cast<int>(db);
  return BeginKey(key);
}

std::string KeyNote(std::string_view key) {
  constexpr size_t kMaxShown = 200;
  return Cat(" (key ", Quoted(key.substr(0, kMaxShown)), ")");
}

void CheckStreamState(const StreamState& state) {
  using Pending = StreamState::Pending;
  RequireDistinct(state.groups, "group");
  for (const StreamState::Group& group : state.groups) {
    RequireDistinct(group.consumers, "consumer");
    if (std::ranges::adjacent_find(group.pending, std::greater_equal{}, &Pending::id) !=
        group.pending.end()) {
      Reject(Cat("the pending entries of the group ", Quoted(group.name), " are out of order"));
    }
    for (const Pending& pending : group.pending) {
      if (pending.consumer != Pending::kReleased && pending.consumer >= group.consumers.size()) {
        Reject(Cat("the pending entry ", pending.id.ToString(), " has an unknown consumer"));
      }
    }
  }
}

std::string DatabaseBeyond() { return Cat("a database above ", store::kDatabases - 1); }

}  // namespace scoria::dump
