#pragma once

#include "types/member_table.h"

namespace scoria {

// The fields of a hash key.
class HashValue : public MemberTable {
 public:
  // The latest deadline that a field may have, as in Redis.
  static constexpr Millis kMaxDeadline = (Millis{1} << 46) - 1;
  // Fails if `time` is negative, or if that long after `base` is past kMaxDeadline.
  static absl::Status CheckTime(Millis time, Millis base = 0);

  // Fails if the key holds another type. A missing key is an empty hash. Fields that have expired
  // are removed on the way, and the key with the last of them.
  static absl::StatusOr<HashValue> Open(Edit& edit, std::string_view key) {
    return Open(Entry(edit, key));
  }
  static absl::StatusOr<HashValue> Open(Entry entry);
  // For Find() and Contains() alone. Leaves the expired fields of a spread hash to others, so that
  // a lookup is quick however many have just expired.
  static absl::StatusOr<HashValue> OpenToFind(Edit& edit, std::string_view key);
  // An empty hash that Save() puts in place of whatever the key holds.
  static HashValue Replacing(Entry entry, Millis deadline = 0) {
    return {std::move(entry), store::Header{.type = store::Type::kHash, .deadline = deadline}};
  }

  // For Store::Hooks::sweep_fields.
  static void Sweep(Entry& entry);

 private:
  explicit HashValue(Entry entry) : MemberTable(std::move(entry), store::Type::kHash) {}
  HashValue(Entry entry, const store::Header& header) : MemberTable(std::move(entry), header) {}

  // Saves, and reports it if fewer than `size_before` fields are left.
  void SavePurged(uint64_t size_before);
};

}  // namespace scoria
