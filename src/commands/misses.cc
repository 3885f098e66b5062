#include "commands/misses.h"

#include "store/record.h"

namespace scoria::commands {
namespace {

Names KeysRead(const CommandSpec& spec, Names keys) {
  if (keys.empty() || spec.Has(kNoScript)) return {};
  if (!spec.Has(kWrite) || spec.Has(kGets)) return keys;
  return spec.Has(kStore) ? keys.subspan(1) : Names();
}

// An Entry would count as one more lookup in the statistics.
bool IsAbsent(store::Edit& edit, std::string_view key) {
  const Blob bytes = edit.Get({store::Family::kKeys, edit.KeyspaceOf(edit.db()), key});
  return !bytes || store::DecodeRecord(bytes.view()).header.ExpiredAt(edit.now());
}

}  // namespace

void ReportMisses(events::Notifier& notifier, store::Edit& edit, const CommandSpec& spec,
                  Names keys) {
  for (const std::string_view key : KeysRead(spec, keys)) {
    if (!IsAbsent(edit, key)) continue;
    edit.OnCommit([&notifier, db = edit.db(), name = std::string(key)](store::Ticket ticket) {
      notifier.AnnounceMiss(db, name, ticket);
    });
  }
}

}  // namespace scoria::commands
