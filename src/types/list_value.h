#pragma once

#include "scoria/lists.h"
#include "types/run.h"

namespace scoria {

// Makes a list from left to right, in bounded memory. No key changes before SaveTo().
class ListBuilder {
 public:
  explicit ListBuilder(Edit& edit) : edit_(edit) {}

  uint64_t size() const { return size_; }
  void Append(std::string_view element);
  // Replaces the key's value, whatever its type, and its deadline; an empty list erases the key.
  // Call it once. It reports no event.
  void SaveTo(Entry& entry, Millis deadline);

 private:
  Edit& edit_;
  std::string packed_;
  store::Id id_ = 0;
  uint64_t size_ = 0;
};

// The elements of a list key, whichever way they are stored: packed in the key record while small,
// and otherwise one row each, at consecutive positions. Every change is saved at once and keeps the
// deadline, and an emptied list is erased. Events are left to the caller.
class ListValue {
 public:
  // Fails if the key holds another type. A missing key is an empty list.
  static absl::StatusOr<ListValue> Open(Edit& edit, std::string_view key);
  // The entry is a list, or absent.
  explicit ListValue(Entry entry);

  Entry& entry() { return entry_; }
  uint64_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  // Visits `count` elements, all within the list, until `visit` returns false. It walks away from
  // the end `from`, and starts after `skip` elements.
  void Walk(ListEnd from, uint64_t skip, uint64_t count, Visitor visit) const;
  void ForEach(Visitor visit) const { Walk(ListEnd::kLeft, 0, size_, visit); }
  // The element that has `skip` others between it and the end `from`.
  std::string At(ListEnd from, uint64_t skip) const;
  // Visits the indexes of those among the `count` elements nearest to `from` that equal `element`.
  void Find(ListEnd from, uint64_t count, std::string_view element,
            absl::FunctionRef<bool(uint64_t)> visit) const;

  void Push(ListEnd end, Names elements);
  void Set(uint64_t index, std::string_view element);
  // `element` gets `index`, which is at most size().
  void Insert(uint64_t index, std::string_view element);
  // Removes this many elements from each end; together at most size().
  void Trim(uint64_t left, uint64_t right);
  void Drop(ListEnd end, uint64_t count) {
    end == ListEnd::kLeft ? Trim(count, 0) : Trim(0, count);
  }
  // Removes up to `limit` elements equal to `element`, nearest to `from` first. Returns how many.
  uint64_t Remove(ListEnd from, uint64_t limit, std::string_view element);

  // DataLoss unless the stored form is consistent. Reads every element.
  absl::Status Verify() const;

 private:
  store::Id id() const { return entry_.header().id; }
  // The position of the row that has `skip` others between it and `end`.
  uint64_t PositionFrom(ListEnd end, uint64_t skip) const;
  void Load();
  void SaveEnds(uint64_t head, uint64_t size);
  // Of a packed list: replaces `count` elements from `index` with `packed`, which holds `added`.
  void Splice(uint64_t index, uint64_t count, std::string_view packed, uint64_t added);
  bool PrefersRebuild(uint64_t changed_rows, uint64_t survivors) const;
  // Replaces the list with what `copy` makes of each index and element.
  void Rebuild(absl::FunctionRef<void(uint64_t, std::string_view, ListBuilder&)> copy);
  // These two move the `count` rows nearest to `end`, and leave the record as it is. They return
  // false, having changed nothing, if the rows are too large to hold in memory.
  bool ShiftOutward(ListEnd end, uint64_t count);
  bool CloseGaps(ListEnd end, uint64_t count,
                 absl::FunctionRef<bool(uint64_t, std::string_view)> is_gap);

  Entry entry_;
  uint64_t head_ = 0;  // the position of index 0, if spread
  uint64_t size_ = 0;
};

}  // namespace scoria
