#include "commands/prefetch.h"

#include "absl/container/inlined_vector.h"
#include "store/record.h"
#include "types/instance.h"
#include "types/member_rows.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

using store::Family;
using store::Type;
constexpr size_t kMaxRun = resp::RequestParser::kMaxRun;
using Rows = absl::InlinedVector<store::RowKey, kMaxRun>;

// The family in which the command looks its key up.
Family FamilyOfKey(const resp::Glimpse& command) {
  const bool overwrites =
      command.next.size() >= store::kMinHeadedBytes && EqualsIgnoreCase(command.name, "set");
  return overwrites ? Family::kHeaders : Family::kKeys;
}

// A field or member mostly comes right after the key, but after its score in a sorted set.
void PrefetchMembers(store::Store& store, store::Id keyspace, absl::Span<const resp::Glimpse> run,
                     bool from_disk) {
  absl::InlinedVector<MemberRows::Key, kMaxRun> members;
  members.reserve(run.size());
  Rows rows;
  std::optional<std::string_view> key;
  store::Header header;
  for (const resp::Glimpse& command : run) {
    if (command.next.empty()) continue;
    if (key != command.key) header = store.CachedHeader(keyspace, key.emplace(command.key));
    if (header.id == 0) continue;
    const auto add = [&](Family family, std::string_view member) {
      rows.push_back({family, header.id, members.emplace_back(store.hash_seed(), member).suffix()});
    };
    if (header.type == Type::kHash) add(Family::kHash, command.next);
    if (header.type == Type::kSet) add(Family::kSet, command.next);
    if (header.type == Type::kZSet) add(Family::kZSetMembers, command.last);
  }
  store.Prefetch(rows, from_disk);
}

}  // namespace

void PrefetchRun(const Context& context, absl::Span<const resp::Glimpse> run, bool from_disk) {
  store::Store& store = context.instance->store();
  const store::Id keyspace = store.KeyspaceOf(context.db);
  Rows records;
  for (const resp::Glimpse& command : run) {
    records.push_back({from_disk ? FamilyOfKey(command) : Family::kKeys, keyspace, command.key});
  }
  store.Prefetch(records, from_disk);
  PrefetchMembers(store, keyspace, run, from_disk);
}

}  // namespace scoria::commands
