#pragma once

#include "absl/container/inlined_vector.h"
#include "types/run.h"
#include "types/stream_row.h"

namespace scoria {

// An ordered map from stream ids to bytes, for a stream's entries and its pending lists.
//
// Items are packed in runs. The last run, the tail, lives in the row of whoever owns the map, so a
// small map has no rows and an append writes only that one. Earlier runs are the leaves of a B+
// tree of numbered rows. Every access is a point read, so however much has passed through a queue,
// nothing walks over its tombstones. Nodes are never merged: one goes when it is empty.
class IdMap {
 public:
  // When the tail is closed.
  struct RunLimits {
    uint64_t items;
    size_t bytes;
  };
  // Bytes, and what keeps them alive.
  struct Bytes {
    Blob row;
    std::string_view view;
  };
  using Visit = absl::FunctionRef<bool(StreamId, std::string_view)>;
  enum class Verdict { kKeep, kRemove, kStop };
  struct RunSummary {
    uint64_t items = 0;
    StreamId last = {};
  };

  // An empty map, whose rows will start with `prefix`. An `owner` of zero is made when needed.
  IdMap(Edit& edit, store::Id owner, std::string prefix, RunLimits limits)
      : edit_(&edit), owner_(owner), prefix_(std::move(prefix)), limits_(limits) {}

  // The owner stores tail() and these numbers, and loads them again.
  void AddNumbers(RowNumbers& numbers) const;
  std::string_view tail() const { return tail_.view; }
  void Load(RowParts& parts);

  store::Id owner() const { return owner_; }
  store::Id EnsureOwner();
  uint64_t size() const { return size_; }
  uint64_t runs() const { return leaves_ + (tail().empty() ? 0 : 1); }
  // Zero if the map is empty.
  StreamId First() const { return Edge(/*last=*/false); }
  StreamId Last() const { return Edge(/*last=*/true); }
  std::optional<Bytes> Find(StreamId id) const;
  // Visits until `visit` returns false. It may change the map; changes ahead of it may be missed.
  void Walk(const StreamRange& range, Visit visit) const;

  // Both return the value that was there.
  std::optional<Bytes> Put(StreamId id, std::string_view value);
  std::optional<Bytes> Erase(StreamId id);
  // Put, for an id above all in the map.
  void Append(StreamId id, std::string_view value);
  // Goes through the runs from the first, while `enter` returns true, and puts each of their items
  // to `judge`. kStop keeps the item, and ends it all.
  void Prune(absl::FunctionRef<bool(const RunSummary&)> enter,
             absl::FunctionRef<Verdict(StreamId)> judge);
  // The number of items in the first run. Remembered with the map's numbers.
  uint64_t FirstRunSize();

  // Checks order and counts. Returns the number of rows that the map has.
  absl::StatusOr<uint64_t> Verify() const;

 private:
  // A branch on the way to a run, and which of its children was taken.
  struct Step {
    uint64_t node;
    Blob row;
    size_t child;
  };
  struct Run {
    uint64_t node = 0;  // zero for the tail
    Bytes bytes = {};
    // The ids that belong here: from `low`, and below `high`.
    StreamId low = {};
    std::optional<StreamId> high = {};
    absl::InlinedVector<Step, 3> path = {};
  };

  StreamId Edge(bool last) const;
  Run Locate(StreamId id) const;
  Blob GetNode(uint64_t node) const;
  // A null `row` deletes the node.
  void PutNode(uint64_t node, Blob row);
  uint64_t AddNode(Blob row);

  // Replaces a run's items; with none it goes.
  void Rewrite(Run& run, Blob items);
  // Rewrites `run` as two, or as one if it is short enough.
  void RewriteOrSplit(Run& run, Blob items);
  // Makes a leaf of `items`, which were the tail's. The tail then starts at `next`.
  void Seal(Blob items, StreamId next);
  // Enters `node`, which starts at `low`, after the child that `path` leads to.
  void Link(absl::Span<const Step> path, StreamId low, uint64_t node);
  void Unlink(absl::Span<const Step> path);

  Edit* edit_;
  store::Id owner_;
  std::string prefix_;
  RunLimits limits_;

  uint64_t size_ = 0;
  Bytes tail_;
  uint64_t tail_appends_ = 0;  // counts those since removed too, as Redis does
  StreamId tail_low_;          // zero while there is no tree
  uint64_t root_ = 0;
  uint64_t height_ = 0;  // levels of branches
  uint64_t leaves_ = 0;
  uint64_t last_node_ = 0;
  uint64_t first_leaf_size_ = 0;  // zero if not known
};

}  // namespace scoria
