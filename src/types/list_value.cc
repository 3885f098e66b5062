#include "types/list_value.h"

#include "absl/container/inlined_vector.h"
#include "store/cursor.h"
#include "types/errors.h"

namespace scoria {
namespace {

using store::Family;
using store::Id;
using enum ListEnd;

constexpr uint64_t kMaxPackedElements = 128;
constexpr size_t kMaxPackedBytes = 2048;
// The middle, so that neither end ever runs out of positions.
constexpr uint64_t kFirstPosition = uint64_t{1} << 63;
// A walk of up to this many rows fetches them one by one, through the row cache. A longer one does
// so only at first, since searches often end there.
constexpr uint64_t kMaxPointReads = 512;
constexpr uint64_t kLeadingPointReads = 16;
// Changes to existing rows wait in memory, while a rebuilt list does not.
constexpr uint64_t kMinRowsForRebuild = 256;
constexpr uint64_t kMaxRowsInPlace = 128 * 1024;
constexpr size_t kMaxBytesInPlace = size_t{16} << 20;

bool FitsPacked(uint64_t elements, size_t bytes) {
  return elements <= kMaxPackedElements && bytes <= kMaxPackedBytes;
}

ListEnd Opposite(ListEnd end) { return end == kLeft ? kRight : kLeft; }

// The position `steps` nearer to `end`, or beyond it.
uint64_t Toward(ListEnd end, uint64_t position, uint64_t steps) {
  return end == kLeft ? position - steps : position + steps;
}

// What follows the first `count` elements of `packed`.
std::string_view After(std::string_view packed, uint64_t count) {
  ByteReader reader(packed);
  for (; count > 0; --count) reader.TakeSized();
  return reader.rest();
}

void InsertRow(Edit& edit, Id id, uint64_t position, std::string_view element) {
  edit.Insert({Family::kList, id, Big64(position).view()}, Blob(element));
}

void PutRow(Edit& edit, Id id, uint64_t position, std::string_view element) {
  edit.Put({Family::kList, id, Big64(position).view()}, Blob(element));
}

void DeleteRows(Edit& edit, Id id, uint64_t first, uint64_t count) {
  for (uint64_t position = first; position < first + count; ++position) {
    edit.Delete({Family::kList, id, Big64(position).view()});
  }
}

void SaveSpread(Entry& entry, Millis deadline, Id id, uint64_t head, uint64_t size) {
  entry.Save({.type = store::Type::kList, .deadline = deadline, .id = id},
             {Big64(head).view(), Big64(head + size).view()});
}

}  // namespace

void ListBuilder::Append(std::string_view element) {
  if (id_ == 0) {
    const Varint length(element.size());
    if (FitsPacked(size_ + 1, packed_.size() + length.view().size() + element.size())) {
      AppendSized(packed_, element);
      ++size_;
      return;
    }
    id_ = edit_.NewId();
    ByteReader earlier(packed_);
    for (uint64_t index = 0; index < size_; ++index) {
      InsertRow(edit_, id_, kFirstPosition + index, earlier.TakeSized());
    }
  }
  InsertRow(edit_, id_, kFirstPosition + size_++, element);
}

void ListBuilder::SaveTo(Entry& entry, Millis deadline) {
  if (size_ == 0) {
    entry.Erase();
  } else if (id_ == 0) {
    entry.Save({.type = store::Type::kList, .deadline = deadline}, {packed_});
  } else {
    SaveSpread(entry, deadline, id_, kFirstPosition, size_);
  }
}

absl::StatusOr<ListValue> ListValue::Open(Edit& edit, std::string_view key) {
  Entry entry(edit, key);
  if (!entry.Admits(store::Type::kList)) return errors::WrongType();
  return ListValue(std::move(entry));
}

ListValue::ListValue(Entry entry) : entry_(std::move(entry)) { Load(); }

void ListValue::Load() {
  ByteReader body(entry_.body());
  if (id() == 0) {
    for (size_ = 0; !body.done(); ++size_) body.TakeSized();
  } else {
    head_ = body.TakeBig64();
    size_ = body.TakeBig64() - head_;
  }
}

uint64_t ListValue::PositionFrom(ListEnd end, uint64_t skip) const {
  return end == kLeft ? head_ + skip : head_ + size_ - 1 - skip;
}

void ListValue::Walk(ListEnd from, uint64_t skip, uint64_t count, Visitor visit) const {
  if (id() == 0) {
    ByteReader reader(After(entry_.body(), from == kLeft ? skip : size_ - skip - count));
    if (from == kLeft) {
      while (count-- > 0 && visit(reader.TakeSized())) {
      }
      return;
    }
    absl::InlinedVector<std::string_view, kMaxPackedElements> elements;
    while (count-- > 0) elements.push_back(reader.TakeSized());
    while (!elements.empty() && visit(elements.back())) elements.pop_back();
    return;
  }
  Edit& edit = entry_.edit();
  const uint64_t end = skip + count;
  const uint64_t point_end = count <= kMaxPointReads ? end : skip + kLeadingPointReads;
  for (; skip < point_end; ++skip) {
    const Blob element = edit.Get({Family::kList, id(), Big64(PositionFrom(from, skip)).view()});
    if (!element) RaiseDamaged("a list lacks an element");
    if (!visit(element.view())) return;
  }
  if (skip == end) return;
  const uint64_t low = PositionFrom(from, from == kLeft ? skip : end - 1);
  store::Cursor rows(edit, {Family::kList, id(), std::string(Big64(low).view()),
                            std::string(Big64(low + (end - skip)).view()), from == kRight});
  for (; skip < end; ++skip) {
    if (!rows.Next() || rows.suffix() != Big64(PositionFrom(from, skip)).view()) {
      RaiseDamaged("a list lacks an element");
    }
    if (!visit(rows.value())) return;
  }
}

std::string ListValue::At(ListEnd from, uint64_t skip) const {
  std::string found;
  Walk(from, skip, 1, [&](std::string_view element) {
    found = element;
    return true;
  });
  return found;
}

void ListValue::Find(ListEnd from, uint64_t count, std::string_view element,
                     absl::FunctionRef<bool(uint64_t)> visit) const {
  uint64_t seen = 0;
  Walk(from, 0, count, [&](std::string_view candidate) {
    ++seen;
    return candidate != element || visit(from == kLeft ? seen - 1 : size_ - seen);
  });
}

void ListValue::SaveEnds(uint64_t head, uint64_t size) {
  head_ = head;
  size_ = size;
  SaveSpread(entry_, entry_.header().deadline, id(), head, size);
}

void ListValue::Splice(uint64_t index, uint64_t count, std::string_view packed, uint64_t added) {
  const std::string_view body = entry_.body();
  const std::string_view rest = index == size_ ? std::string_view() : After(body, index);
  const std::string_view before = body.substr(0, body.size() - rest.size());
  const std::string_view after = After(rest, count);
  const Millis deadline = entry_.header().deadline;
  size_ += added - count;
  if (FitsPacked(size_, before.size() + packed.size() + after.size())) {
    entry_.Save({.type = store::Type::kList, .deadline = deadline}, {before, packed, after});
    return;
  }
  ListBuilder builder(entry_.edit());
  for (const std::string_view part : {before, packed, after}) {
    for (ByteReader reader(part); !reader.done();) builder.Append(reader.TakeSized());
  }
  builder.SaveTo(entry_, deadline);
  Load();
}

void ListValue::Push(ListEnd end, Names elements) {
  if (elements.empty()) return;
  if (id() == 0) {
    std::string packed;
    for (size_t at = 0; at < elements.size(); ++at) {
      AppendSized(packed, elements[end == kLeft ? elements.size() - 1 - at : at]);
    }
    Splice(end == kLeft ? 0 : size_, 0, packed, elements.size());
    return;
  }
  uint64_t position = PositionFrom(end, 0);
  for (const std::string_view element : elements) {
    position = Toward(end, position, 1);
    InsertRow(entry_.edit(), id(), position, element);
  }
  SaveEnds(std::min(head_, position), size_ + elements.size());
}

void ListValue::Set(uint64_t index, std::string_view element) {
  if (id() != 0) return PutRow(entry_.edit(), id(), head_ + index, element);
  std::string packed;
  AppendSized(packed, element);
  Splice(index, 1, packed, 1);
}

bool ListValue::PrefersRebuild(uint64_t changed_rows, uint64_t survivors) const {
  return id() == 0 || changed_rows > kMaxRowsInPlace ||
         changed_rows > std::max(survivors, kMinRowsForRebuild);
}

void ListValue::Rebuild(absl::FunctionRef<void(uint64_t, std::string_view, ListBuilder&)> copy) {
  ListBuilder builder(entry_.edit());
  uint64_t index = 0;
  ForEach([&](std::string_view element) {
    copy(index++, element, builder);
    return true;
  });
  builder.SaveTo(entry_, entry_.header().deadline);
  Load();
}

bool ListValue::ShiftOutward(ListEnd end, uint64_t count) {
  Edit& edit = entry_.edit();
  Edit::Savepoint attempt(edit);
  size_t bytes = 0;
  uint64_t target = Toward(end, PositionFrom(end, 0), 1);
  Walk(end, 0, count, [&](std::string_view element) {
    PutRow(edit, id(), target, element);
    target = Toward(Opposite(end), target, 1);
    return (bytes += element.size()) <= kMaxBytesInPlace;
  });
  if (bytes > kMaxBytesInPlace) return false;
  attempt.Keep();
  return true;
}

void ListValue::Insert(uint64_t index, std::string_view element) {
  if (index == 0 || index == size_) return Push(index == 0 ? kLeft : kRight, {element});
  if (id() == 0) {
    std::string packed;
    AppendSized(packed, element);
    return Splice(index, 0, packed, 1);
  }
  const ListEnd end = index < size_ - index ? kLeft : kRight;
  const uint64_t moved = std::min(index, size_ - index);
  if (!PrefersRebuild(moved, size_) && ShiftOutward(end, moved)) {
    SaveEnds(end == kLeft ? head_ - 1 : head_, size_ + 1);
    return Set(index, element);
  }
  Rebuild([&](uint64_t at, std::string_view old, ListBuilder& builder) {
    if (at == index) builder.Append(element);
    builder.Append(old);
  });
}

void ListValue::Trim(uint64_t left, uint64_t right) {
  const uint64_t kept = size_ - left - right;
  if (kept == size_) return;
  Edit& edit = entry_.edit();
  const Millis deadline = entry_.header().deadline;
  if (kept == 0) {
    entry_.Erase();
    size_ = 0;
  } else if (id() == 0) {
    std::string_view packed = After(entry_.body(), left);
    if (right > 0) packed.remove_suffix(After(packed, kept).size());
    entry_.Save({.type = store::Type::kList, .deadline = deadline}, {packed});
    size_ = kept;
  } else if (PrefersRebuild(left + right, kept)) {
    ListBuilder builder(edit);
    Walk(kLeft, left, kept, [&](std::string_view element) {
      builder.Append(element);
      return true;
    });
    builder.SaveTo(entry_, deadline);
    Load();
  } else {
    DeleteRows(edit, id(), head_, left);
    DeleteRows(edit, id(), head_ + size_ - right, right);
    SaveEnds(head_ + left, kept);
  }
}

// Walks toward `end`, so that a row is overwritten only after it has been read.
bool ListValue::CloseGaps(ListEnd end, uint64_t count,
                          absl::FunctionRef<bool(uint64_t, std::string_view)> is_gap) {
  Edit& edit = entry_.edit();
  Edit::Savepoint attempt(edit);
  size_t bytes = 0;
  uint64_t source = PositionFrom(end, count - 1);
  uint64_t target = source;
  Walk(Opposite(end), size_ - count, count, [&](std::string_view element) {
    if (!is_gap(source - head_, element)) {
      PutRow(edit, id(), target, element);
      target = Toward(end, target, 1);
      bytes += element.size();
    }
    source = Toward(end, source, 1);
    return bytes <= kMaxBytesInPlace;
  });
  if (bytes > kMaxBytesInPlace) return false;
  attempt.Keep();
  return true;
}

uint64_t ListValue::Remove(ListEnd from, uint64_t limit, std::string_view element) {
  uint64_t matches = 0;
  uint64_t lowest = size_;
  uint64_t highest = 0;
  Find(from, size_, element, [&](uint64_t index) {
    lowest = std::min(lowest, index);
    highest = std::max(highest, index);
    return ++matches < limit;
  });
  if (matches == 0) return 0;
  const auto is_gap = [&](uint64_t index, std::string_view candidate) {
    return index >= lowest && index <= highest && candidate == element;
  };
  const ListEnd end = highest + 1 < size_ - lowest ? kLeft : kRight;
  const uint64_t changed = std::min(highest + 1, size_ - lowest);
  if (!PrefersRebuild(changed, size_ - matches) && CloseGaps(end, changed, is_gap)) {
    Drop(end, matches);
  } else {
    Rebuild([&](uint64_t index, std::string_view old, ListBuilder& builder) {
      if (!is_gap(index, old)) builder.Append(old);
    });
  }
  return matches;
}

absl::Status ListValue::Verify() const {
  if (!entry_.exists()) return absl::OkStatus();
  if (size_ == 0) return absl::DataLossError("a list is empty");
  if (id() == 0) return absl::OkStatus();
  if (entry_.body().size() != 2 * Big64::kSize) {
    return absl::DataLossError("a list's record has the wrong size");
  }
  uint64_t count = 0;
  for (store::Cursor rows(entry_.edit(), {Family::kList, id()}); rows.Next(); ++count) {
    if (rows.suffix() != Big64(head_ + count).view()) {
      return absl::DataLossError("a list's rows are not at consecutive positions from its head");
    }
  }
  return count == size_ ? absl::OkStatus()
                        : absl::DataLossError("a list's rows do not end at its tail");
}

}  // namespace scoria
