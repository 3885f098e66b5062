#include "store/cursor.h"

#include <algorithm>

#include "store/engine.h"

namespace scoria::store {
namespace {

constexpr size_t kMaxWindowRows = 1024;
constexpr size_t kOpenWork = 20;

// The first `limit` rows of two windows. Where both have a row, `newer` wins.
std::vector<PendingRow> Merge(std::vector<PendingRow> newer, std::vector<PendingRow> older,
                              const Range& range, size_t limit) {
  if (newer.empty()) return older;
  std::vector<PendingRow> merged;
  std::set_union(std::move_iterator(newer.begin()), std::move_iterator(newer.end()),
                 std::move_iterator(older.begin()), std::move_iterator(older.end()),
                 std::back_inserter(merged), [&](const PendingRow& a, const PendingRow& b) {
                   return range.Precedes(a.suffix, b.suffix);
                 });
  merged.resize(std::min(merged.size(), limit));
  return merged;
}

}  // namespace

Cursor::Cursor(Edit& edit, Range range) : edit_(edit), range_(std::move(range)) {
  edit_.Charge(kOpenWork);
}

void Cursor::LoadWindow() {
  next_pending_ = 0;
  if (range_.to && *range_.to <= range_.from) {
    pending_.clear();
    stored_.reset();
    last_window_ = true;
    return;
  }
  Engine& engine = edit_.engine_;
  const bool may_wait = edit_.scope_.may_wait;
  const Edit::NewOwner* const own = edit_.FindNewOwner(range_.owner);
  const bool only_staged = own != nullptr && !own->spilled;
  const Snapshot* const snapshot = own == nullptr ? edit_.snapshot_ : nullptr;

  pending_ = edit_.staging_.Window(range_, window_rows_);
  if (!only_staged && snapshot == nullptr) {
    pending_ = Merge(std::move(pending_), engine.backlog.Window(range_, window_rows_, may_wait),
                     range_, window_rows_);
  }
  // A row that had left the backlog by now is in RocksDB, but only for an iterator made since.
  const uint64_t epoch = snapshot == nullptr ? engine.backlog.epoch() : 0;
  if (!only_staged && (!stored_ || epoch != stored_epoch_ || snapshot != stored_snapshot_)) {
    stored_.emplace(*engine.rocks, range_,
                    ReadMode{may_wait, snapshot != nullptr ? snapshot->rows() : nullptr});
    stored_epoch_ = epoch;
    stored_snapshot_ = snapshot;
  }
  last_window_ = pending_.size() < window_rows_;
  if (!last_window_) range_.SkipThrough(pending_.back().suffix);
  window_rows_ = std::min(2 * window_rows_, kMaxWindowRows);
}

bool Cursor::Next() {
  if (std::exchange(on_stored_, false)) stored_->Next();
  while (true) {
    edit_.Charge(2);
    if (next_pending_ == pending_.size() && !last_window_) LoadWindow();
    const bool has_stored = stored_ && stored_->valid();
    const PendingRow* const pending =
        next_pending_ < pending_.size() ? &pending_[next_pending_] : nullptr;
    if (has_stored && (pending == nullptr || range_.Precedes(stored_->suffix(), pending->suffix))) {
      on_stored_ = true;
      suffix_ = stored_->suffix();
      return true;
    }
    if (pending == nullptr) return false;
    if (has_stored && stored_->suffix() == pending->suffix) stored_->Next();
    ++next_pending_;
    if (pending->value) {
      suffix_ = pending->suffix;
      return true;
    }
  }
}

}  // namespace scoria::store
