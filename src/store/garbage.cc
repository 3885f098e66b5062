#include "store/garbage.h"

#include <mutex>

#include "store/record.h"

namespace scoria::store {

void Garbage::SetLiveness(std::function<bool(Id)> is_live) {
  const std::unique_lock lock(mutex_);
  is_live_ = std::move(is_live);
}

Garbage::Judge::Judge(Garbage& garbage, Family family)
    : garbage_(garbage),
      family_(family),
      horizon_(garbage.horizon_),
      journal_trimmed_(garbage.journal_trimmed_) {}

bool Garbage::Judge::IsLive(Id owner) {
  if (owner != last_owner_) {
    const std::shared_lock lock(garbage_.mutex_);
    last_owner_live_ = !garbage_.is_live_ || garbage_.is_live_(owner);
    last_owner_ = owner;
  }
  return last_owner_live_;
}

bool Garbage::Judge::IsGarbage(std::string_view stored_key,
                               std::optional<std::string_view> value) noexcept {
  try {
    const RowKey key = DecodeRowKey(family_, stored_key);
    if (family_ == Family::kSystem) return false;
    if (family_ == Family::kJournal) return ByteReader(key.suffix).TakeBig64() <= journal_trimmed_;
    if (!IsLive(key.owner)) return true;
    if (!value) return false;
    if (family_ == Family::kKeys || family_ == Family::kHeaders) {
      return DecodeRecord(*value).header.ExpiredAt(horizon_);
    }
    const Millis deadline = family_ == Family::kHash ? FieldDeadlineOf(*value) : 0;
    return deadline != 0 && deadline <= horizon_;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace scoria::store
