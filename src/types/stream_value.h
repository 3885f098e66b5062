#pragma once

#include "types/stream_group.h"

namespace scoria {

// What a stream remembers of entries that it may no longer have.
struct StreamHistory {
  StreamId last_id = {};
  StreamId max_deleted_id = {};
  uint64_t entries_added = 0;
};

// A stream key: its entries, its history and its groups. Changes, also those made through a
// StreamGroup, are complete only after Save(). Only Greet() notifies.
//
// To load a stream in bulk: Append() each entry, SetHistory(), then for each group CreateGroup(),
// MoveTo(), PutConsumer() and PutPending(), and Save(). Only open groups and consumers stay in
// memory, and Save() may be called at any point to close them.
class StreamValue {
 public:
  // Fails if the key holds another type. A missing key is an empty stream that does not exist.
  static absl::StatusOr<StreamValue> Open(Edit& edit, std::string_view key);
  // The key holds a stream, or is missing.
  explicit StreamValue(Entry entry);

  Entry& entry() { return entry_; }
  bool exists() const { return entry_.exists(); }
  // Creates the key if it is missing, and keeps its deadline. Closes all groups.
  void Save();

  uint64_t size() const { return entries_.size(); }
  uint64_t runs() const { return entries_.runs(); }
  const StreamHistory& history() const { return history_; }
  void SetHistory(const StreamHistory& history);
  // Of the entries that it has; zero if there are none.
  StreamId first_id() const { return entries_.First(); }
  StreamId top_id() const { return entries_.Last(); }

  bool Contains(StreamId id) const { return entries_.Find(id).has_value(); }
  void ForEach(const StreamRange& range, StreamVisitor visit) const;
  // `id` is above history().last_id, which becomes it.
  void Append(StreamId id, absl::Span<const NameValue> fields);
  StreamDeletion Delete(StreamId id, StreamRefs refs);
  // Returns the number of entries removed.
  uint64_t Trim(const StreamTrim& trim);

  uint64_t group_count() const { return group_count_; }
  // Valid until Save(). Null if there is no such group, or if there is one already.
  StreamGroup* FindGroup(std::string_view name);
  StreamGroup* CreateGroup(std::string_view name);
  // False if there is no such group.
  bool DestroyGroup(std::string_view name);
  // Records that a consumer was seen now. A new one is created and reported.
  void Greet(StreamGroup& group, std::string_view consumer);
  // In order of name, as last saved. Changes made to the group that `visit` gets are not saved.
  void ForEachGroup(absl::FunctionRef<bool(std::string_view, StreamGroup&)> visit) const;

  // Checks the stream as last saved.
  absl::Status Verify() const;
  // Writes the stream again under a new id, deriving its counts and indexes afresh, and saves it.
  void Rebuild();

 private:
  void OpenAllGroups();
  // Does what `refs` asks about the groups. False if the entry has to stay.
  bool LetGo(StreamId id, StreamRefs refs);

  Entry entry_;
  IdMap entries_;
  StreamHistory history_;
  uint64_t group_count_ = 0;
  uint64_t last_group_number_ = 0;
  bool changed_ = false;
  std::map<std::string, StreamGroup, std::less<>> open_groups_;
};

}  // namespace scoria
