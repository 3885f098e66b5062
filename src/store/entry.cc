#include "store/entry.h"

#include "store/cursor.h"
#include "store/engine.h"

namespace scoria::store {

Entry::Entry(Edit& edit, int db, std::string_view key)
    : Entry(edit, db, key, edit.Get({Family::kKeys, edit.KeyspaceOf(db), key}),
            /*header_only=*/false) {}

Entry Entry::ToOverwrite(Edit& edit, std::string_view key) {
  const Id keyspace = edit.KeyspaceOf(edit.db());
  if (!edit.engine().cache.Peek({Family::kKeys, keyspace, key})) {
    Blob row = edit.Get({Family::kHeaders, keyspace, key});
    if (row && !DecodeRecord(row.view()).header.ExpiredAt(edit.now())) {
      return {edit, edit.db(), key, std::move(row), /*header_only=*/true};
    }
  }
  return {edit, key};
}

Entry::Entry(Edit& edit, int db, std::string_view key, Blob bytes, bool header_only)
    : edit_(&edit),
      key_(key),
      db_(db),
      keyspace_(edit.KeyspaceOf(db)),
      bytes_(std::move(bytes)),
      header_only_(header_only) {
  if (exists()) record_ = DecodeRecord(bytes_.view());
  if (header().deadline != 0 && header().ExpiredAt(edit.now())) {
    Erase();
    ++edit.tally().keys_expired;
    Notify(EventClass::kExpired, "expired");
  }
  if (!edit.scope().writes) edit.engine().lookups.Add(exists());
}

void Entry::Save(const Header& header, std::initializer_list<std::string_view> body) {
  const Id old_id = record_.header.id;
  if (old_id != 0 && old_id != header.id) edit_->Retire(old_id);
  if (!exists()) Notify(EventClass::kNew, "new");
  Replace(header, EncodeRecord(header, body));
}

void Entry::SetDeadline(Millis deadline) {
  Header changed = header();
  changed.deadline = deadline;
  Save(changed, {body()});
}

void Entry::Erase() {
  if (!exists()) return;
  if (header().id != 0) edit_->Retire(header().id);
  Replace({}, Blob());
}

void Entry::MoveTo(Entry& target) {
  target.Erase();
  target.Save(header(), {body()});
  if (header().id != 0 && target.keyspace_ != keyspace_) target.Adopt(header().id);
  Replace({}, Blob());
}

void Entry::CopyTo(Entry& target) const {
  Header copy = header();
  if (copy.id != 0) {
    copy.id = edit_->NewId();
    target.Adopt(copy.id);
    for (const Family family : kElementFamilies) {
      for (Cursor rows(*edit_, {family, header().id}); rows.Next();) {
        edit_->Insert({family, copy.id, rows.suffix()}, Blob(rows.value()));
      }
    }
  }
  target.Erase();
  target.Save(copy, {body()});
}

// An id lives only as long as the keyspace that its row names.
void Entry::Adopt(Id id) {
  edit_->Put({Family::kSystem, kLiveTable, Big64(id).view()}, Blob(Varint(keyspace_).view()));
}

void Entry::Replace(const Header& header, Blob bytes) {
  const Header& old = record_.header;
  const int keys = int{static_cast<bool>(bytes)} - int{exists()};
  const int expiring = int{header.deadline != 0} - int{old.deadline != 0};
  if (keys != 0 || expiring != 0) {
    Keyspace& counts = edit_->tally().Of(keyspace_);
    counts.keys += keys;
    counts.expiring += expiring;
  }
  if (old.deadline != header.deadline || old.id != header.id) {
    Reindex(ExpiryEntry::Due::kKey, old.deadline, header.deadline, header.id);
  }
  if (old.field_deadline != header.field_deadline) {
    Reindex(ExpiryEntry::Due::kFields, old.field_deadline, header.field_deadline, 0);
  }
  const Record record = bytes ? DecodeRecord(bytes.view()) : Record{};
  const bool had_header_row = std::exchange(header_only_, false) || HasHeaderRow(record_);
  const RowKey header_row{Family::kHeaders, keyspace_, key_};
  if (!HasHeaderRow(record)) {
    if (had_header_row) edit_->Delete(header_row);
  } else if (!had_header_row || old.deadline != header.deadline) {
    edit_->Put(header_row, EncodeRecord(header, {}));
  }
  edit_->Put({Family::kKeys, keyspace_, key_}, bytes);
  bytes_ = std::move(bytes);
  record_ = record;
}

void Entry::Reindex(ExpiryEntry::Due due, Millis before, Millis after, Id id) {
  if (before != 0) {
    edit_->Delete({Family::kExpiry, keyspace_, ExpiryEntry{before, due, key_}.Encode()});
  }
  if (after != 0) {
    edit_->Insert({Family::kExpiry, keyspace_, ExpiryEntry{after, due, key_}.Encode()},
                  Blob(Varint(id).view()));
    Millis& earliest = edit_->tally().earliest_deadline;
    earliest = std::min(earliest, after);
  }
}

}  // namespace scoria::store
