#include "types/hash_value.h"

#include "types/errors.h"

namespace scoria {
namespace {

// The sweeper holds the locks of many keys while it removes this many fields from each.
constexpr uint64_t kSweepFields = 1024;

}  // namespace

absl::Status HashValue::CheckTime(Millis time, Millis base) {
  if (time < 0) return errors::Invalid("invalid expire time, must be >= 0");
  return time > kMaxDeadline - base ? errors::InvalidExpireTime() : absl::OkStatus();
}

absl::StatusOr<HashValue> HashValue::Open(Entry entry) {
  if (!entry.Admits(store::Type::kHash)) return errors::WrongType();
  HashValue hash(std::move(entry));
  if (hash.HasDueFields()) {
    const uint64_t size = hash.size();
    hash.EraseDueFields(hash.MaxErasures());
    if (hash.HasDueFields()) hash.Rebuild();
    hash.SavePurged(size);
  }
  return hash;
}

absl::StatusOr<HashValue> HashValue::OpenToFind(Edit& edit, std::string_view key) {
  Entry entry(edit, key);
  const bool spread = entry.header().type == store::Type::kHash && entry.header().id != 0;
  if (spread) return HashValue(std::move(entry));
  return Open(std::move(entry));
}

void HashValue::Sweep(Entry& entry) {
  HashValue hash(entry);
  const uint64_t size = hash.size();
  hash.EraseDueFields(kSweepFields);
  hash.SavePurged(size);
  entry = hash.entry();
}

void HashValue::SavePurged(uint64_t size_before) {
  if (size() < size_before) {
    Save("hexpired");
  } else {
    Save();
  }
}

}  // namespace scoria
