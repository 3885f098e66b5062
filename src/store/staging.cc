#include "store/staging.h"

#include <algorithm>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_set.h"
#include "util/random.h"

namespace scoria::store {
namespace {

constexpr size_t kMaxLinearRows = 16;

}  // namespace

// Row positions by key. Each of the two tables catches up with the rows when it is next needed, so
// an edit that reads no range never sorts.
class Staging::Index {
 public:
  explicit Index(const Staging& staging)
      : staging_(staging),
        hashed_(0, ByKey{&staging}, Equal{{&staging}}),
        ordered_(Less{{&staging}}) {}

  int64_t Position(const RowKey& key) {
    CatchUp(hashed_);
    const auto found = hashed_.find(key);
    return found == hashed_.end() ? -1 : int64_t{*found};
  }

  const auto& ordered() {
    CatchUp(ordered_);
    return ordered_;
  }

  void Truncate(size_t rows) {
    while (hashed_.size() > rows) hashed_.erase(static_cast<uint32_t>(hashed_.size() - 1));
    while (ordered_.size() > rows) ordered_.erase(static_cast<uint32_t>(ordered_.size() - 1));
  }

 private:
  struct ByKey {
    using is_transparent = void;
    static RowKey KeyOf(const RowKey& key) { return key; }
    RowKey KeyOf(uint32_t position) const { return staging->KeyOf(staging->rows_[position]); }
    size_t operator()(const auto& row) const { return KeyOf(row).Hash(staging->index_->seed_); }
    const Staging* staging;
  };
  struct Equal : ByKey {
    bool operator()(const auto& a, const auto& b) const { return KeyOf(a) == KeyOf(b); }
  };
  struct Less : ByKey {
    bool operator()(const auto& a, const auto& b) const { return KeyOf(a) < KeyOf(b); }
  };

  void CatchUp(auto& table) {
    while (table.size() < staging_.rows_.size()) table.insert(static_cast<uint32_t>(table.size()));
  }

  const Staging& staging_;
  const uint64_t seed_ = RandomBits();
  absl::flat_hash_set<uint32_t, ByKey, Equal> hashed_;
  absl::btree_set<uint32_t, Less> ordered_;
};

Staging::Staging() = default;
Staging::~Staging() = default;

size_t Staging::Charge(const Row& row) {
  return 2 * sizeof(Row) + row.suffix_size + row.value.size();
}

int64_t Staging::Position(const RowKey& key) const {
  if (rows_.size() > kMaxLinearRows) {
    if (!index_) index_ = std::make_unique<Index>(*this);
    return index_->Position(key);
  }
  for (size_t position = 0; position < rows_.size(); ++position) {
    if (KeyOf(rows_[position]) == key) return static_cast<int64_t>(position);
  }
  return -1;
}

const Blob* Staging::Find(const RowKey& key) const {
  const int64_t position = Position(key);
  return position < 0 ? nullptr : &rows_[position].value;
}

void Staging::Append(const RowKey& key, Blob value, bool is_new) {
  rows_.push_back({.owner = key.owner,
                   .value = std::move(value),
                   .suffix_at = static_cast<uint32_t>(suffixes_.size()),
                   .suffix_size = static_cast<uint32_t>(key.suffix.size()),
                   .saved_for = innermost_.number,
                   .family = key.family,
                   .is_new = is_new});
  suffixes_.insert(suffixes_.end(), key.suffix.begin(), key.suffix.end());
  bytes_ += Charge(rows_.back());
}

void Staging::Assign(Row& row, Blob value) {
  bytes_ += value.size() - row.value.size();
  row.value = std::move(value);
}

void Staging::Put(const RowKey& key, Blob value, bool is_new) {
  const int64_t position = Position(key);
  if (position < 0) {
    Append(key, std::move(value), is_new);
    return;
  }
  Row& row = rows_[position];
  if (position < innermost_.rows && row.saved_for < innermost_.number) {
    undos_.push_back({static_cast<uint32_t>(position), row.saved_for, row.value});
    row.saved_for = innermost_.number;
  }
  Assign(row, std::move(value));
}

std::vector<PendingRow> Staging::Window(const Range& range, size_t limit) {
  std::vector<PendingRow> window;
  const auto in_range = [&](const Row& row) {
    return row.family == range.family && row.owner == range.owner;
  };
  if (rows_.size() <= kMaxLinearRows && std::ranges::none_of(rows_, in_range)) return window;
  if (!index_) index_ = std::make_unique<Index>(*this);
  const auto& ordered = index_->ordered();
  const RowKey end = range.to ? RowKey{range.family, range.owner, *range.to}
                              : RowKey{range.family, range.owner + 1, {}};
  auto low = ordered.lower_bound(RowKey{range.family, range.owner, range.from});
  auto high = ordered.lower_bound(end);
  while (low != high && window.size() < limit) {
    const Row& row = rows_[range.reverse ? *--high : *low++];
    window.push_back({std::string(KeyOf(row).suffix), row.value});
  }
  return window;
}

Staging::Savepoint Staging::Save() {
  return std::exchange(innermost_, {.number = ++savepoints_made_,
                                    .rows = static_cast<uint32_t>(rows_.size()),
                                    .undos = static_cast<uint32_t>(undos_.size())});
}

void Staging::Keep(const Savepoint& enclosing) {
  // The enclosing savepoint inherits only what it could not restore by itself.
  const auto needless = [&](const Undo& undo) {
    return undo.row >= enclosing.rows || undo.saved_for >= enclosing.number;
  };
  undos_.erase(std::remove_if(undos_.begin() + innermost_.undos, undos_.end(), needless),
               undos_.end());
  innermost_ = enclosing;
}

void Staging::RollBack(const Savepoint& enclosing) {
  for (; undos_.size() > innermost_.undos; undos_.pop_back()) {
    Undo& undo = undos_.back();
    Assign(rows_[undo.row], std::move(undo.value));
    rows_[undo.row].saved_for = undo.saved_for;
  }
  Truncate(innermost_.rows);
  innermost_ = enclosing;
}

void Staging::Truncate(size_t rows) {
  if (rows >= rows_.size()) return;
  if (rows <= kMaxLinearRows) index_.reset();
  if (index_) index_->Truncate(rows);
  suffixes_.resize(rows_[rows].suffix_at);
  for (; rows_.size() > rows; rows_.pop_back()) bytes_ -= Charge(rows_.back());
}

void Staging::Extract(absl::FunctionRef<bool(const RowKey&)> chosen, Staging& out) {
  Staging kept;
  for (const Row& row : rows().subspan(innermost_.rows)) {
    (chosen(KeyOf(row)) ? out : kept).Append(KeyOf(row), row.value, row.is_new);
  }
  Truncate(innermost_.rows);
  for (const Row& row : kept.rows()) Append(kept.KeyOf(row), row.value, row.is_new);
}

}  // namespace scoria::store
