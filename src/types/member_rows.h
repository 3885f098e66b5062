#pragma once

#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "store/cursor.h"

namespace scoria {

// The members of a spread hash, set or sorted set, one row each. A row's suffix is the big-endian
// stable hash of the member, then the member; its value belongs to the type. All collections of a
// database share that order, so they can be merged. The caller keeps the count.
class MemberRows {
 public:
  // A member's suffix. Make it once to both find and change the row.
  class Key {
   public:
    Key(uint64_t hash_seed, std::string_view member);
    Key(const store::Edit& edit, std::string_view member) : Key(edit.hash_seed(), member) {}
    std::string_view suffix() const { return {bytes_.data(), bytes_.size()}; }

   private:
    absl::InlinedVector<char, 64> bytes_;
  };

  // Its views are valid only during the visit.
  using RowVisitor = absl::FunctionRef<void(std::string_view member, std::string_view value)>;

  MemberRows(store::Edit& edit, store::Family family, store::Id id)
      : edit_(&edit), family_(family), id_(id) {}

  Key KeyOf(std::string_view member) const { return {*edit_, member}; }
  static std::string_view MemberOf(std::string_view suffix);

  // Hints that each of `members` is about to be looked up.
  void Prefetch(absl::Span<const std::string_view> members) const;
  // Null if the member is absent.
  Blob Find(const Key& key) const { return edit_->Get(Row(key)); }
  void Put(const Key& key, Blob value) const { edit_->Put(Row(key), std::move(value)); }
  // Put, for a member that is known to be absent.
  void Insert(const Key& key, Blob value) const { edit_->Insert(Row(key), std::move(value)); }
  void Erase(const Key& key) const { edit_->Delete(Row(key)); }

  // All rows: `for (store::Cursor rows = members.Walk(); rows.Next();) MemberOf(rows.suffix())`.
  store::Cursor Walk() const { return {*edit_, range()}; }
  store::Range range() const { return {family_, id_}; }

  // Visits about `count` members from `cursor` on, and returns the next cursor, or zero at the end.
  // A cursor is the top 53 bits of a hash, so it outlasts restarts and moves to another id.
  uint64_t Scan(uint64_t cursor, uint64_t count, RowVisitor visit) const;

  // Visits one of the `size` members, each with the same chance. `size` is positive, and `removed`
  // counts the members erased under this id. Takes about 2.5 * (1 + removed / size) seeks.
  void Draw(uint64_t size, uint64_t removed, RowVisitor visit) const;
  // Whether one walk over `size` members is cheaper than `draws` calls of Draw().
  static bool WalkBeatsDraws(uint64_t size, uint64_t draws) { return draws > size / 64; }
  // Whether seeks pass over so many erased rows that the members should move to a new id.
  static bool NeedsRebuild(uint64_t size, uint64_t removed) { return removed > 3 * size + 256; }

  // Checks that there are `size` rows, each filed under the hash of its member.
  absl::Status Verify(uint64_t size) const;

 private:
  store::RowKey Row(const Key& key) const { return {family_, id_, key.suffix()}; }

  store::Edit* edit_;
  store::Family family_;
  store::Id id_;
};

}  // namespace scoria
