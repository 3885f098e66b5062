#include "types/id_map.h"

#include "absl/container/flat_hash_set.h"

namespace scoria {
namespace {

using store::Family;

constexpr size_t kMaxChildren = 128;
constexpr uint64_t kMaxHeight = 16;

// Reads the items of a run.
class Items {
 public:
  explicit Items(std::string_view run) : run_(run), reader_(run) {}

  bool Next() {
    start_ = end();
    if (reader_.done()) return false;
    id_ = TakeStreamId(reader_);
    value_ = reader_.TakeSized();
    return true;
  }
  // Moves to the first item at or above `id`. False if there is none.
  bool Seek(StreamId id) {
    while (Next()) {
      if (id_ >= id) return true;
    }
    return false;
  }

  StreamId id() const { return id_; }
  std::string_view value() const { return value_; }
  // The run, cut around the current item.
  std::string_view before() const { return run_.substr(0, start_); }
  std::string_view current() const { return run_.substr(start_, end() - start_); }
  std::string_view onward() const { return run_.substr(start_); }
  std::string_view after() const { return reader_.rest(); }

 private:
  size_t end() const { return run_.size() - reader_.rest().size(); }

  std::string_view run_;
  ByteReader reader_;
  size_t start_ = 0;
  StreamId id_;
  std::string_view value_;
};

RowNumbers ItemHead(StreamId id, std::string_view value) {
  RowNumbers head;
  head.Add(id);
  head.Add(value.size());
  return head;
}

IdMap::RunSummary Summarize(std::string_view run) {
  IdMap::RunSummary summary;
  for (Items items(run); items.Next(); ++summary.items) summary.last = items.id();
  return summary;
}

// An inner node: for each child, the least id that belongs there and its number. The first child's
// id is not used, so removing a child never changes another.
class Branch {
 public:
  static constexpr size_t kChildBytes = 3 * Big64::kSize;

  explicit Branch(const Blob& row) : bytes_(row.view()) {
    if (bytes_.empty() || bytes_.size() % kChildBytes != 0) RaiseDamaged("a stream's index");
  }

  static std::string Child(StreamId low, uint64_t node) {
    std::string child;
    for (const uint64_t number : {low.ms, low.seq, node}) AppendBig64(child, number);
    return child;
  }

  size_t size() const { return bytes_.size() / kChildBytes; }
  StreamId low(size_t child) const { return {Number(child, 0), Number(child, 1)}; }
  uint64_t node(size_t child) const { return Number(child, 2); }
  std::string_view Before(size_t child) const { return bytes_.substr(0, child * kChildBytes); }
  std::string_view From(size_t child) const { return bytes_.substr(child * kChildBytes); }

  size_t ChildFor(StreamId id) const {
    size_t first = 0;
    for (size_t beyond = size(); beyond - first > 1;) {
      const size_t middle = (first + beyond) / 2;
      (low(middle) <= id ? first : beyond) = middle;
    }
    return first;
  }

 private:
  uint64_t Number(size_t child, size_t index) const {
    return LoadBig64(bytes_.data() + child * kChildBytes + index * Big64::kSize);
  }

  std::string_view bytes_;
};

IdMap::Bytes Whole(Blob row) {
  const std::string_view view = row.view();
  return {std::move(row), view};
}

std::string NodeSuffix(std::string prefix, uint64_t node) {
  AppendBig64(prefix, node);
  return prefix;
}

}  // namespace

void IdMap::AddNumbers(RowNumbers& numbers) const {
  for (const uint64_t number : {size_, uint64_t{tail().size()}, tail_appends_, last_node_, root_}) {
    numbers.Add(number);
  }
  if (root_ == 0) return;
  numbers.Add(tail_low_);
  for (const uint64_t number : {height_, leaves_, first_leaf_size_}) numbers.Add(number);
}

void IdMap::Load(RowParts& parts) {
  ByteReader& numbers = parts.numbers;
  size_ = numbers.TakeVarint();
  tail_ = {parts.row, parts.runs.Take(numbers.TakeVarint())};
  for (uint64_t* number : {&tail_appends_, &last_node_, &root_}) *number = numbers.TakeVarint();
  if (root_ == 0) return;
  tail_low_ = TakeStreamId(numbers);
  for (uint64_t* number : {&height_, &leaves_, &first_leaf_size_}) *number = numbers.TakeVarint();
  if (height_ > kMaxHeight) RaiseDamaged("a stream's index is too deep");
}

store::Id IdMap::EnsureOwner() {
  if (owner_ == 0) owner_ = edit_->NewId();
  return owner_;
}

Blob IdMap::GetNode(uint64_t node) const {
  Blob row = edit_->Get({Family::kStream, owner_, NodeSuffix(prefix_, node)});
  if (!row) RaiseDamaged("a part of a stream is missing");
  return row;
}

void IdMap::PutNode(uint64_t node, Blob row) {
  edit_->Put({Family::kStream, owner_, NodeSuffix(prefix_, node)}, std::move(row));
}

uint64_t IdMap::AddNode(Blob row) {
  edit_->Insert({Family::kStream, EnsureOwner(), NodeSuffix(prefix_, ++last_node_)},
                std::move(row));
  return last_node_;
}

IdMap::Run IdMap::Locate(StreamId id) const {
  if (id >= tail_low_) return {.bytes = tail_, .low = tail_low_};
  Run run{.node = root_, .high = tail_low_};
  for (uint64_t level = 0; level < height_; ++level) {
    Blob row = GetNode(run.node);
    const Branch branch(row);
    const size_t child = branch.ChildFor(id);
    if (child > 0) run.low = branch.low(child);
    if (child + 1 < branch.size()) run.high = branch.low(child + 1);
    run.path.push_back({std::exchange(run.node, branch.node(child)), std::move(row), child});
  }
  run.bytes = Whole(GetNode(run.node));
  return run;
}

StreamId IdMap::Edge(bool last) const {
  StreamId edge;
  Walk({.count = 1, .reverse = last}, [&](StreamId id, std::string_view) {
    edge = id;
    return true;
  });
  return edge;
}

std::optional<IdMap::Bytes> IdMap::Find(StreamId id) const {
  Run run = Locate(id);
  Items items(run.bytes.view);
  if (!items.Seek(id) || items.id() != id) return std::nullopt;
  return Bytes{std::move(run.bytes.row), items.value()};
}

void IdMap::Walk(const StreamRange& range, Visit visit) const {
  if (range.first > range.last || range.count == 0) return;
  uint64_t left = range.count;
  const auto give = [&](StreamId id, std::string_view value) {
    edit_->Charge(1);
    return visit(id, value) && --left > 0;
  };
  std::optional<StreamId> next = range.reverse ? range.last : range.first;
  while (next && *next >= range.first && *next <= range.last) {
    const Run run = Locate(*next);
    Items items(run.bytes.view);
    if (range.reverse) {
      absl::InlinedVector<std::pair<StreamId, std::string_view>, 128> found;
      for (bool more = items.Seek(range.first); more && items.id() <= *next; more = items.Next()) {
        found.emplace_back(items.id(), items.value());
      }
      for (auto item = found.rbegin(); item != found.rend(); ++item) {
        if (!give(item->first, item->second)) return;
      }
      next = run.low.Previous();
    } else {
      for (bool more = items.Seek(*next); more && items.id() <= range.last; more = items.Next()) {
        if (!give(items.id(), items.value())) return;
      }
      next = run.high;
    }
  }
}

std::optional<IdMap::Bytes> IdMap::Put(StreamId id, std::string_view value) {
  Run run = Locate(id);
  Items items(run.bytes.view);
  const bool inside = items.Seek(id);
  if (!inside && run.node == 0) {
    Append(id, value);
    return std::nullopt;
  }
  const bool replaces = inside && items.id() == id;
  if (!replaces) ++size_;
  RewriteOrSplit(run, Blob::Join({items.before(), ItemHead(id, value).view(), value,
                                  replaces ? items.after() : items.onward()}));
  if (!replaces) return std::nullopt;
  return Bytes{std::move(run.bytes.row), items.value()};
}

void IdMap::Append(StreamId id, std::string_view value) {
  if (id < tail_low_) {
    Put(id, value);
    return;
  }
  const bool full = tail_appends_ >= limits_.items || tail().size() + value.size() >= limits_.bytes;
  if (full && !tail().empty()) Seal(Blob(tail()), id);
  tail_ = Whole(Blob::Join({tail(), ItemHead(id, value).view(), value}));
  ++tail_appends_;
  ++size_;
  // A large item would make every use of the owner's row slow.
  if (value.size() >= limits_.bytes && id.Next()) Seal(tail_.row, *id.Next());
}

std::optional<IdMap::Bytes> IdMap::Erase(StreamId id) {
  Run run = Locate(id);
  Items items(run.bytes.view);
  if (!items.Seek(id) || items.id() != id) return std::nullopt;
  --size_;
  Rewrite(run, Blob::Join({items.before(), items.after()}));
  return Bytes{std::move(run.bytes.row), items.value()};
}

void IdMap::Prune(absl::FunctionRef<bool(const RunSummary&)> enter,
                  absl::FunctionRef<Verdict(StreamId)> judge) {
  for (std::optional<StreamId> next = StreamId{}; next;) {
    Run run = Locate(*next);
    next = run.high;
    const RunSummary summary = Summarize(run.bytes.view);
    edit_->Charge(summary.items / 8);
    if (summary.items == 0 || !enter(summary)) return;
    const uint64_t size_before = size_;
    std::string kept;
    Items items(run.bytes.view);
    while (items.Next()) {
      const Verdict verdict = judge(items.id());
      if (verdict == Verdict::kStop) {
        next.reset();
        break;
      }
      if (verdict == Verdict::kKeep) {
        kept += items.current();
      } else {
        --size_;
      }
    }
    if (size_ != size_before) Rewrite(run, Blob::Join({kept, items.onward()}));
  }
}

uint64_t IdMap::FirstRunSize() {
  if (root_ == 0) return size_;
  if (first_leaf_size_ == 0) first_leaf_size_ = Summarize(Locate({}).bytes.view).items;
  return first_leaf_size_;
}

void IdMap::Rewrite(Run& run, Blob items) {
  if (run.node == 0) {
    if (items.size() == 0) tail_appends_ = 0;
    tail_ = Whole(std::move(items));
    return;
  }
  first_leaf_size_ = 0;
  if (items.size() > 0) return PutNode(run.node, std::move(items));
  PutNode(run.node, Blob());
  --leaves_;
  Unlink(run.path);
}

void IdMap::RewriteOrSplit(Run& run, Blob items) {
  const uint64_t count = items.size() > 2 * limits_.bytes ? Summarize(items.view()).items : 0;
  if (count < 2) return Rewrite(run, std::move(items));
  Items middle(items.view());
  for (uint64_t passed = 0; passed <= count / 2; ++passed) middle.Next();
  if (run.node == 0) {
    Seal(Blob(middle.before()), middle.id());
    tail_ = Whole(Blob(middle.onward()));
  } else {
    Rewrite(run, Blob(middle.before()));
    ++leaves_;
    Link(run.path, middle.id(), AddNode(Blob(middle.onward())));
  }
}

void IdMap::Seal(Blob items, StreamId next) {
  const uint64_t leaf = AddNode(std::move(items));
  ++leaves_;
  if (root_ == 0) {
    root_ = leaf;
  } else {
    Link(Locate(*tail_low_.Previous()).path, tail_low_, leaf);
  }
  tail_ = {};
  tail_appends_ = 0;
  tail_low_ = next;
}

void IdMap::Link(absl::Span<const Step> path, StreamId low, uint64_t node) {
  const std::string child = Branch::Child(low, node);
  if (path.empty()) {
    root_ = AddNode(Blob::Join({Branch::Child({}, root_), child}));
    ++height_;
    return;
  }
  const Step& step = path.back();
  const Branch old(step.row);
  const size_t place = step.child + 1;
  Blob row = Blob::Join({old.Before(place), child, old.From(place)});
  const Branch grown(row);
  if (grown.size() <= kMaxChildren) return PutNode(step.node, std::move(row));
  // Appending leaves full branches behind.
  const size_t cut = place == old.size() ? place : grown.size() / 2;
  PutNode(step.node, Blob(grown.Before(cut)));
  Link(path.first(path.size() - 1), grown.low(cut), AddNode(Blob(grown.From(cut))));
}

void IdMap::Unlink(absl::Span<const Step> path) {
  if (path.empty()) {
    root_ = 0;
    height_ = 0;
    tail_low_ = {};
    return;
  }
  const Step& step = path.back();
  const Branch branch(step.row);
  if (branch.size() == 1) {
    PutNode(step.node, Blob());
    Unlink(path.first(path.size() - 1));
  } else if (branch.size() == 2 && path.size() == 1) {
    PutNode(step.node, Blob());
    root_ = branch.node(1 - step.child);
    --height_;
  } else {
    PutNode(step.node, Blob::Join({branch.Before(step.child), branch.From(step.child + 1)}));
  }
}

absl::StatusOr<uint64_t> IdMap::Verify() const {
  const auto damaged = [](const char* what) { return absl::DataLossError(what); };
  absl::flat_hash_set<uint64_t> branches;
  uint64_t items_seen = 0;
  uint64_t leaves_seen = 0;
  std::optional<StreamId> previous;
  for (std::optional<StreamId> next = StreamId{}; next;) {
    const Run run = Locate(*next);
    if (run.low != *next || (run.high && *run.high <= run.low) || run.node > last_node_) {
      return damaged("a stream's index is out of order");
    }
    for (const Step& step : run.path) branches.insert(step.node);
    const uint64_t items_before = items_seen;
    for (Items items(run.bytes.view); items.Next(); ++items_seen) {
      if (items.id() < run.low || (run.high && items.id() >= *run.high) || items.id() <= previous) {
        return damaged("a stream's ids are out of order");
      }
      previous = items.id();
    }
    if (run.node != 0) {
      if (items_seen == items_before) return damaged("a stream has an empty run");
      if (++leaves_seen == 1 && first_leaf_size_ != 0 && first_leaf_size_ != items_seen) {
        return damaged("a stream miscounts its first run");
      }
    }
    next = run.high;
  }
  if (items_seen != size_ || leaves_seen != leaves_) return damaged("a stream miscounts its ids");
  return leaves_ + branches.size();
}

}  // namespace scoria
