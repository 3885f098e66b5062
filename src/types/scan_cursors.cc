#include "types/scan_cursors.h"

#include "util/random.h"

namespace scoria {
namespace {

constexpr size_t kMaxRedeemed = 4096;

}  // namespace

// A random start keeps a cursor from before a restart from meaning something else.
ScanCursors::ScanCursors() : next_(1 + RandomBelow(uint64_t{1} << 52)) {}

uint64_t ScanCursors::Issue(std::string position) {
  const std::lock_guard lock(mutex_);
  while (positions_.size() >= kCapacity + kMaxRedeemed || bytes_ > kMaxBytes) {
    Forget(positions_.begin()->first);
  }
  bytes_ += position.size();
  positions_.emplace_hint(positions_.end(), next_, Position{std::move(position)});
  return next_++;
}

std::string ScanCursors::Redeem(uint64_t cursor) {
  const std::lock_guard lock(mutex_);
  const auto found = positions_.find(cursor);
  if (found == positions_.end()) return {};
  std::string key = found->second.key;
  if (!found->second.redeemed) redeemed_.push_back(cursor);
  found->second.redeemed = true;
  if (redeemed_.size() > kMaxRedeemed) {
    Forget(redeemed_.front());
    redeemed_.pop_front();
  }
  return key;
}

void ScanCursors::Forget(uint64_t cursor) {
  if (const auto node = positions_.extract(cursor)) bytes_ -= node.mapped().key.size();
}

}  // namespace scoria
