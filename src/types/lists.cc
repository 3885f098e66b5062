#include "scoria/lists.h"

#include "types/collect.h"
#include "types/errors.h"
#include "types/list_value.h"
#include "types/slice.h"

namespace scoria {
namespace {

using OptionalString = std::optional<std::string>;
using enum ListEnd;

std::optional<uint64_t> Locate(const ListValue& list, int64_t index) {
  const uint64_t from_left = static_cast<uint64_t>(index) + (index < 0 ? list.size() : 0);
  return from_left < list.size() ? std::optional(from_left) : std::nullopt;
}

ListEnd StartOf(int64_t signed_count) { return signed_count < 0 ? kRight : kLeft; }

uint64_t Magnitude(int64_t value) {
  return value < 0 ? -static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

void NotifyRemoval(ListValue& list, std::string_view event) {
  list.entry().Notify(EventClass::kList, event);
  if (list.empty()) list.entry().Notify(EventClass::kGeneric, "del");
}

void PushAndNotify(ListValue& list, ListEnd end, Names elements) {
  list.Push(end, elements);
  if (!elements.empty()) list.entry().Notify(EventClass::kList, end == kLeft ? "lpush" : "rpush");
}

void DropAndNotify(ListValue& list, ListEnd end, uint64_t count) {
  list.Drop(end, count);
  if (count > 0) NotifyRemoval(list, end == kLeft ? "lpop" : "rpop");
}

void PopEach(ListValue& list, ListEnd end, uint64_t count, Visitor visit) {
  uint64_t visited = 0;
  list.Walk(end, 0, std::min(count, list.size()), [&](std::string_view element) {
    ++visited;
    return visit(element);
  });
  DropAndNotify(list, end, visited);
}

absl::StatusOr<uint64_t> Push(const Context& context, std::string_view key, ListEnd end, When when,
                              Names elements) {
  return Write(context, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, key));
    if (when == When::kAlways || !list.empty()) PushAndNotify(list, end, elements);
    return list.size();
  });
}

absl::StatusOr<OptionalString> PopOne(Lists& lists, std::string_view key, ListEnd end) {
  OptionalString popped;
  const auto keep = [&](std::string_view element) {
    popped = element;
    return true;
  };
  SCORIA_RETURN_IF_ERROR(lists.LPopEach(key, end, 1, keep).status());
  return popped;
}

}  // namespace

absl::StatusOr<uint64_t> Lists::LPush(std::string_view key, Names elements) {
  return Push(context_, key, kLeft, When::kAlways, elements);
}

absl::StatusOr<uint64_t> Lists::RPush(std::string_view key, Names elements) {
  return Push(context_, key, kRight, When::kAlways, elements);
}

absl::StatusOr<uint64_t> Lists::LPushX(std::string_view key, Names elements) {
  return Push(context_, key, kLeft, When::kIfPresent, elements);
}

absl::StatusOr<uint64_t> Lists::RPushX(std::string_view key, Names elements) {
  return Push(context_, key, kRight, When::kIfPresent, elements);
}

absl::StatusOr<OptionalString> Lists::LPop(std::string_view key) {
  return PopOne(*this, key, kLeft);
}

absl::StatusOr<OptionalString> Lists::RPop(std::string_view key) {
  return PopOne(*this, key, kRight);
}

absl::StatusOr<bool> Lists::LPopEach(std::string_view key, ListEnd end, uint64_t count,
                                     Visitor visit) {
  return WriteVisiting(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, key));
    if (list.empty()) return false;
    PopEach(list, end, count, visit);
    return true;
  });
}

absl::StatusOr<std::optional<PoppedElements>> Lists::LMPop(Names keys, ListEnd end,
                                                           uint64_t count) {
  return Write(context_, keys, [&](Edit& edit) -> absl::StatusOr<std::optional<PoppedElements>> {
    for (const std::string_view key : keys) {
      SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, key));
      if (list.empty()) continue;
      PoppedElements popped{std::string(key), {}};
      PopEach(list, end, count, [&](std::string_view element) {
        popped.elements.emplace_back(element);
        return true;
      });
      return popped;
    }
    return std::nullopt;
  });
}

absl::StatusOr<OptionalString> Lists::LMove(std::string_view source, std::string_view destination,
                                            ListEnd from, ListEnd to) {
  return Write(context_, {source, destination}, [&](Edit& edit) -> absl::StatusOr<OptionalString> {
    SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, source));
    if (list.empty()) return std::nullopt;
    std::optional<ListValue> other;
    if (destination != source) {
      SCORIA_ASSIGN_OR_RETURN(other, ListValue::Open(edit, destination));
    }
    std::string element = list.At(from, 0);
    // Pushing first keeps a rotated list of one element alive, with its deadline.
    PushAndNotify(other ? *other : list, to, {element});
    DropAndNotify(list, from, 1);
    return element;
  });
}

absl::StatusOr<uint64_t> Lists::LLen(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const ListValue list, ListValue::Open(edit, key));
    return list.size();
  });
}

absl::StatusOr<OptionalString> Lists::LIndex(std::string_view key, int64_t index) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<OptionalString> {
    SCORIA_ASSIGN_OR_RETURN(const ListValue list, ListValue::Open(edit, key));
    const std::optional<uint64_t> found = Locate(list, index);
    return found ? OptionalString(list.At(kLeft, *found)) : std::nullopt;
  });
}

absl::StatusOr<std::vector<std::string>> Lists::LRange(std::string_view key, int64_t first,
                                                       int64_t last) {
  return CollectStrings([&](Visitor visit) { return LRangeEach(key, first, last, visit); });
}

absl::Status Lists::LRangeEach(std::string_view key, int64_t first, int64_t last, Visitor visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const ListValue list, ListValue::Open(edit, key));
    const Slice slice = SliceOf(list.size(), first, last);
    list.Walk(kLeft, slice.first, slice.count, visit);
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<uint64_t>> Lists::LPos(std::string_view key, std::string_view element,
                                                  const LPosOptions& options) {
  if (options.rank == 0) return errors::Invalid("the rank of a match cannot be zero");
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<uint64_t>> {
    SCORIA_ASSIGN_OR_RETURN(const ListValue list, ListValue::Open(edit, key));
    const uint64_t compared =
        options.max_compared == 0 ? list.size() : std::min(options.max_compared, list.size());
    std::vector<uint64_t> indexes;
    uint64_t matches = 0;
    list.Find(StartOf(options.rank), compared, element, [&](uint64_t index) {
      if (++matches >= Magnitude(options.rank)) indexes.push_back(index);
      return options.count == 0 || indexes.size() < options.count;
    });
    return indexes;
  });
}

absl::Status Lists::LSet(std::string_view key, int64_t index, std::string_view element) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, key));
    if (list.empty()) return errors::NoSuchKey();
    const std::optional<uint64_t> found = Locate(list, index);
    if (!found) return absl::OutOfRangeError("index out of range");
    list.Set(*found, element);
    list.entry().Notify(EventClass::kList, "lset");
    return absl::OkStatus();
  });
}

absl::Status Lists::LTrim(std::string_view key, int64_t first, int64_t last) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, key));
    const Slice kept = SliceOf(list.size(), first, last);
    if (kept.count == list.size()) return absl::OkStatus();
    list.Trim(kept.first, list.size() - kept.first - kept.count);
    NotifyRemoval(list, "ltrim");
    return absl::OkStatus();
  });
}

absl::StatusOr<std::optional<uint64_t>> Lists::LInsert(std::string_view key, InsertSide side,
                                                       std::string_view pivot,
                                                       std::string_view element) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::optional<uint64_t>> {
    SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, key));
    if (list.empty()) return list.size();
    std::optional<uint64_t> found;
    list.Find(kLeft, list.size(), pivot, [&](uint64_t index) {
      found = index;
      return false;
    });
    if (!found) return std::nullopt;
    list.Insert(side == InsertSide::kBefore ? *found : *found + 1, element);
    list.entry().Notify(EventClass::kList, "linsert");
    return list.size();
  });
}

absl::StatusOr<uint64_t> Lists::LRem(std::string_view key, int64_t count,
                                     std::string_view element) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(ListValue list, ListValue::Open(edit, key));
    const uint64_t removed =
        list.Remove(StartOf(count), count == 0 ? list.size() : Magnitude(count), element);
    if (removed > 0) NotifyRemoval(list, "lrem");
    return removed;
  });
}

}  // namespace scoria
