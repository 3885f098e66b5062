#pragma once

#include <optional>
#include <vector>

#include "store/edit.h"
#include "store/rocks.h"

namespace scoria::store {

// Walks a range of rows as the edit sees them: its own changes, over the backlog, over RocksDB.
// Opening one costs a few microseconds, and it bypasses the row cache, so prefer Edit::Get() for
// rows whose keys are known. Deleting or overwriting the current row is safe; other changes to the
// range may or may not be seen.
//
//   for (Cursor rows(edit, {Family::kSet, id}); rows.Next();) Use(rows.suffix(), rows.value());
class Cursor {
 public:
  Cursor(Edit& edit, Range range);

  // Moves to the first row, then to each next one. False at the end.
  bool Next();
  // Both are valid until Next().
  std::string_view suffix() const { return suffix_; }
  std::string_view value() const {
    return on_stored_ ? stored_->value() : pending_[next_pending_ - 1].value.view();
  }

 private:
  void LoadWindow();

  Edit& edit_;
  Range range_;  // what lies beyond the current window
  // The next changes that RocksDB does not have. If there may be more, the window ends at the last.
  std::vector<PendingRow> pending_;
  size_t next_pending_ = 0;
  size_t window_rows_ = 16;
  bool last_window_ = false;
  std::optional<Rocks::Iterator> stored_;
  uint64_t stored_epoch_ = 0;
  const Snapshot* stored_snapshot_ = nullptr;
  bool on_stored_ = false;
  std::string_view suffix_;
};

}  // namespace scoria::store
