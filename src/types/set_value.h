#pragma once

#include "types/errors.h"
#include "types/member_table.h"

namespace scoria {

// The members of a set key.
class SetValue : public MemberTable {
 public:
  // Fails if the key holds another type. A missing key is an empty set.
  static absl::StatusOr<SetValue> Open(Edit& edit, std::string_view key) {
    return Open(Entry(edit, key));
  }
  static absl::StatusOr<SetValue> Open(Entry entry) {
    if (!entry.Admits(store::Type::kSet)) return errors::WrongType();
    return SetValue(std::move(entry));
  }
  // An empty set that Save() puts in place of whatever the key holds. Until then the old value can
  // still be read through another Entry.
  static SetValue Replacing(Entry entry, Millis deadline = 0) {
    return {std::move(entry), store::Header{.type = store::Type::kSet, .deadline = deadline}};
  }

 private:
  explicit SetValue(Entry entry) : MemberTable(std::move(entry), store::Type::kSet) {}
  SetValue(Entry entry, const store::Header& header) : MemberTable(std::move(entry), header) {}
};

}  // namespace scoria
