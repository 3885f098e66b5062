#include "scoria/keys.h"

#include "store/sweeper.h"
#include "types/databases.h"
#include "types/deadlines.h"
#include "types/errors.h"
#include "types/key_type.h"
#include "types/replacement.h"

namespace scoria {
namespace {

absl::Status SameObject() { return errors::Invalid("source and destination objects are the same"); }

absl::StatusOr<bool> RenameKey(Edit& edit, std::string_view from, std::string_view to,
                               bool replace) {
  Entry source(edit, from);
  if (!source.exists()) return errors::NoSuchKey();
  if (from == to) return replace;
  Entry target(edit, to);
  if (target.exists() && !replace) return false;
  const Replacement replacement(target);
  source.MoveTo(target);
  source.Notify(EventClass::kGeneric, "rename_from");
  target.Notify(EventClass::kGeneric, "rename_to");
  replacement.NotifyOverwrite();
  return true;
}

bool ExpireKey(Edit& edit, std::string_view key, Millis deadline, ExpireIf condition) {
  Entry entry(edit, key);
  if (!entry.exists() || !Allows(condition, entry.header().deadline, deadline)) return false;
  ExpireEntry(entry, deadline);
  return true;
}

}  // namespace

std::string_view TypeName(KeyType type) {
  constexpr std::string_view kNames[] = {"string", "list", "set", "zset", "hash", "stream"};
  return kNames[static_cast<size_t>(type)];
}

absl::StatusOr<uint64_t> Keys::Del(Names keys) {
  return Write(context_, keys, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    uint64_t deleted = 0;
    for (const std::string_view key : keys) {
      Entry entry(edit, key);
      if (!entry.exists()) continue;
      entry.Erase();
      entry.Notify(EventClass::kGeneric, "del");
      ++deleted;
    }
    return deleted;
  });
}

absl::StatusOr<uint64_t> Keys::Exists(Names keys) {
  return Read(context_, keys, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    return std::ranges::count_if(keys,
                                 [&](std::string_view key) { return Entry(edit, key).exists(); });
  });
}

absl::StatusOr<std::optional<KeyType>> Keys::Type(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::optional<KeyType>> {
    const Entry entry(edit, key);
    if (!entry.exists()) return std::nullopt;
    return ToKeyType(entry.header().type);
  });
}

absl::Status Keys::Rename(std::string_view from, std::string_view to) {
  return Write(context_, {from, to},
               [&](Edit& edit) { return RenameKey(edit, from, to, /*replace=*/true).status(); });
}

absl::StatusOr<bool> Keys::RenameNx(std::string_view from, std::string_view to) {
  return Write(context_, {from, to},
               [&](Edit& edit) { return RenameKey(edit, from, to, /*replace=*/false); });
}

absl::StatusOr<bool> Keys::Copy(std::string_view from, std::string_view to, CopyOptions options) {
  const int db = options.db.value_or(context_.db);
  SCORIA_RETURN_IF_ERROR(CheckDatabase(db));
  if (db == context_.db && from == to) return SameObject();
  return Write(context_, {from, to}, [&](Edit& edit) -> absl::StatusOr<bool> {
    const Entry source(edit, from);
    if (!source.exists()) return false;
    Entry target(edit, db, to);
    if (target.exists() && !options.replace) return false;
    const Replacement replacement(target);
    source.CopyTo(target);
    target.Notify(EventClass::kGeneric, "copy_to");
    replacement.NotifyOverwrite();
    return true;
  });
}

absl::StatusOr<bool> Keys::Move(std::string_view key, int db) {
  SCORIA_RETURN_IF_ERROR(CheckDatabase(db));
  if (db == context_.db) return SameObject();
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    Entry source(edit, key);
    if (!source.exists()) return false;
    Entry target(edit, db, key);
    if (target.exists()) return false;
    source.MoveTo(target);
    source.Notify(EventClass::kGeneric, "move_from");
    target.Notify(EventClass::kGeneric, "move_to");
    return true;
  });
}

absl::StatusOr<bool> Keys::Expire(std::string_view key, std::chrono::milliseconds ttl,
                                  ExpireIf condition) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(const Millis deadline, DeadlineAfter(edit, ttl));
    return ExpireKey(edit, key, deadline, condition);
  });
}

absl::StatusOr<bool> Keys::ExpireAt(std::string_view key, Deadline deadline, ExpireIf condition) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    return ExpireKey(edit, key, deadline.time_since_epoch().count(), condition);
  });
}

absl::StatusOr<bool> Keys::Persist(std::string_view key) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    Entry entry(edit, key);
    return PersistEntry(entry);
  });
}

absl::StatusOr<std::optional<Lifetime>> Keys::Ttl(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::optional<Lifetime>> {
    const Entry entry(edit, key);
    if (!entry.exists()) return std::nullopt;
    return LifetimeOf(edit, entry.header().deadline);
  });
}

absl::StatusOr<uint64_t> Keys::DbSize() {
  return ReadEverything(context_, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    return store::CountLiveKeys(edit, edit.db());
  });
}

absl::Status Keys::FlushDb() {
  return WriteEverything(context_, [&](Edit& edit) {
    edit.Flush(edit.db());
    return absl::OkStatus();
  });
}

absl::Status Keys::FlushAll() {
  return WriteEverything(context_, [&](Edit& edit) {
    for (int db = 0; db < store::kDatabases; ++db) edit.Flush(db);
    return absl::OkStatus();
  });
}

absl::Status Keys::SwapDb(int a, int b) {
  SCORIA_RETURN_IF_ERROR(CheckDatabase(a));
  SCORIA_RETURN_IF_ERROR(CheckDatabase(b));
  return WriteEverything(context_, [&](Edit& edit) {
    edit.Swap(a, b);
    return absl::OkStatus();
  });
}

}  // namespace scoria
