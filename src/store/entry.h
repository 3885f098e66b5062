#pragma once

#include "store/edit.h"
#include "store/record.h"

namespace scoria::store {

// A key, opened in an edit. This is the one lookup path: a key whose deadline has passed is removed
// on the way, and reads as absent. Saving keeps the key counts, the expiry index and the table of
// live ids in step. Keep at most one Entry open per key, since each remembers the record.
class Entry {
 public:
  // `key` must outlive the Entry.
  Entry(Edit& edit, std::string_view key) : Entry(edit, edit.db(), key) {}
  Entry(Edit& edit, int db, std::string_view key);
  // For a caller that will only replace or erase the value. It spares the read of a long string
  // that is not in memory, whose body() is then empty.
  static Entry ToOverwrite(Edit& edit, std::string_view key);

  Edit& edit() const { return *edit_; }
  std::string_view key() const { return key_; }
  bool exists() const { return static_cast<bool>(bytes_); }
  // Whether a command on `type` may go ahead: the key is of that type, or absent.
  bool Admits(Type type) const { return !exists() || record_.header.type == type; }
  // All zeros for an absent key.
  const Header& header() const { return record_.header; }
  // Valid until the next change, or for as long as a copy of bytes() lives.
  std::string_view body() const { return record_.body; }
  const Blob& bytes() const { return bytes_; }

  // Writes the record; `body` may point into the old one. An id that the new header no longer names
  // is retired.
  void Save(const Header& header, std::initializer_list<std::string_view> body);
  // Zero lifts the deadline. The key exists.
  void SetDeadline(Millis deadline);
  void Erase();
  // Replaces `target`, which is another key, with this value and its deadline, in O(1).
  void MoveTo(Entry& target);
  // The same, leaving this key as it is. Copies every row.
  void CopyTo(Entry& target) const;

  // Every change to a key is reported, with Redis's name for the event.
  void Notify(EventClass kind, std::string_view event) const {
    edit_->Notify(db_, key_, kind, event);
  }

 private:
  Entry(Edit& edit, int db, std::string_view key, Blob bytes, bool header_only);

  // Moves to the record in `bytes`, or to none if it is null.
  void Replace(const Header& header, Blob bytes);
  void Reindex(ExpiryEntry::Due due, Millis before, Millis after, Id id);
  void Adopt(Id id);

  Edit* edit_;
  std::string_view key_;
  int db_;
  Id keyspace_;
  Blob bytes_;
  Record record_;
  bool header_only_;  // `bytes_` is the key's header row
};

}  // namespace scoria::store
