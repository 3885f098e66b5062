#pragma once

#include <memory>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "store/layout.h"

namespace scoria::store {

// The rows that an edit has written and not yet published: the latest version of each, with nested
// savepoints.
class Staging {
 public:
  struct Row {
    Id owner;
    Blob value;  // null for a deletion
    uint32_t suffix_at;
    uint32_t suffix_size;
    uint32_t saved_for;  // the savepoint that can already restore this row
    Family family;
    bool is_new;  // the row did not exist before the edit
  };
  struct Savepoint {
    uint32_t number = 0;
    uint32_t rows = 0;
    uint32_t undos = 0;
  };

  Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging();

  bool empty() const { return rows_.empty(); }
  size_t bytes() const { return bytes_; }
  absl::Span<Row> rows() { return absl::MakeSpan(rows_); }
  RowKey KeyOf(const Row& row) const {
    return {row.family, row.owner, {suffixes_.data() + row.suffix_at, row.suffix_size}};
  }

  // The staged value, or nullptr if the row is not staged.
  const Blob* Find(const RowKey& key) const;
  void Put(const RowKey& key, Blob value, bool is_new);
  // The first `limit` staged rows that a walk of `range` meets.
  std::vector<PendingRow> Window(const Range& range, size_t limit);

  // Opens a savepoint, and returns the enclosing one to give to Keep() or RollBack().
  Savepoint Save();
  void Keep(const Savepoint& enclosing);
  void RollBack(const Savepoint& enclosing);

  // Moves to `out` those rows that `chosen` picks among the ones first staged since the innermost
  // savepoint.
  void Extract(absl::FunctionRef<bool(const RowKey&)> chosen, Staging& out);

 private:
  struct Undo {
    uint32_t row;
    uint32_t saved_for;
    Blob value;
  };
  class Index;

  static size_t Charge(const Row& row);
  int64_t Position(const RowKey& key) const;
  void Append(const RowKey& key, Blob value, bool is_new);
  void Assign(Row& row, Blob value);
  void Truncate(size_t rows);

  absl::InlinedVector<Row, 6> rows_;
  absl::InlinedVector<char, 192> suffixes_;
  std::vector<Undo> undos_;
  // Made when a linear search stops paying.
  mutable std::unique_ptr<Index> index_;
  Savepoint innermost_;
  uint32_t savepoints_made_ = 0;
  size_t bytes_ = 0;
};

}  // namespace scoria::store
