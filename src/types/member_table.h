#pragma once

#include "types/member_rows.h"
#include "types/packed_members.h"
#include "types/run.h"

namespace scoria {

// The members of a hash or a set, whichever way they are stored: packed in the key record while
// few, and otherwise as MemberRows, beside an index of the deadlines of a hash's fields. HashValue
// and SetValue open one. Changes reach the key only with Save().
class MemberTable {
 public:
  Entry& entry() { return entry_; }
  Edit& edit() const { return entry_.edit(); }
  bool empty() const { return packed() ? packed_.empty() : size_ == 0; }
  uint64_t size() const { return packed() ? packed_.size() : size_; }
  bool packed() const { return header_.id == 0; }
  // Whether it is a packed set of integers, which ForEach() visits in numeric order.
  bool numeric() const { return packed() && packed_.numeric(); }
  // These two are for a table that is not packed. See MemberRows::Draw() for the second.
  MemberRows rows() const;
  uint64_t removed() const { return removed_; }
  Member DecodeRow(std::string_view name, std::string_view row) const;

  // The views are valid until the next call of any method.
  std::optional<Member> Find(std::string_view name) const;
  // Hints that each of `names` is about to be looked up.
  void Prefetch(Names names) const;
  bool Contains(std::string_view name) const { return Find(name).has_value(); }
  // `visit` may not change the table.
  void ForEach(MemberVisitor visit) const;
  // One page of HSCAN or SSCAN. Returns the next cursor. A packed table is a single page.
  uint64_t Scan(uint64_t cursor, const ScanOptions& options,
                absl::FunctionRef<void(const Member&)> visit) const;

  // Adds a member, or replaces a field's value and deadline. Returns whether it is new.
  bool Put(const Member& member);
  // Put, without the lookup, for a member that is known to be absent. Either can fill a table that
  // started empty with more than memory holds.
  void Append(const Member& member);
  bool Erase(std::string_view name);

  // Moves the members that `keep` accepts, less expired fields, to a fresh table, in bounded
  // memory. This also derives the size and the index of deadlines anew.
  void Rebuild(absl::FunctionRef<bool(const Member&)> keep);
  void Rebuild();
  // The most members that one command should Erase(). For more, Rebuild() is the cheaper way.
  uint64_t MaxErasures() const;

  // Writes the key record, or erases the key if no member is left. Reports nothing.
  void Save();
  // Saves and reports `event`, and then "del" if the key has gone.
  void Save(std::string_view event);
  // Returns how many of `names` it erased. If any, saves and reports `event`.
  uint64_t EraseAndSave(Names names, std::string_view event);

  // Checks every invariant of the stored form.
  absl::Status Verify() const;

 protected:
  // The key is absent or of `type`.
  MemberTable(Entry entry, store::Type type);
  // An empty table that is to replace whatever the key holds, under the type and the deadline in
  // `header`.
  MemberTable(Entry entry, const store::Header& header);

  bool HasDueFields() const;
  // Removes the fields that have expired, but from a spread hash no more than `limit`.
  void EraseDueFields(uint64_t limit);

 private:
  bool is_hash() const { return header_.type == store::Type::kHash; }
  void Spread();
  void InsertRow(const MemberRows::Key& key, const Member& member);
  void EraseRow(const MemberRows::Key& key, std::string_view name, Millis deadline);
  Blob EncodeRow(const Member& member) const;
  void Reindex(std::string_view name, Millis before, Millis after);
  void LowerFieldDeadline(Millis deadline);
  void RetireIfUnsaved();
  absl::Status VerifyDeadlines() const;

  Entry entry_;
  store::Header header_;
  PackedMembers packed_;
  // Of a spread table: its members, and how many were erased under its id.
  uint64_t size_ = 0;
  uint64_t removed_ = 0;
  bool record_changed_ = false;
  mutable Blob found_;  // backs the result of Find()
};

}  // namespace scoria
