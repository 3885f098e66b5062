#pragma once

#include <optional>

#include "absl/container/inlined_vector.h"
#include "dump/records.h"
#include "types/list_value.h"
#include "types/member_table.h"
#include "types/sorted_set_builder.h"
#include "types/stream_value.h"
#include "util/seen_filter.h"

namespace scoria::dump {

// Makes one key of the edit's selected database from its records, in place of any other of that
// name. Nothing that would break an invariant of the stored form gets past it: that is BadInput,
// after which the edit must be rolled back.
class KeyBuilder {
 public:
  KeyBuilder(Edit& edit, const Key& key);

  void Add(const Element& element);
  void AddEntry(StreamId id, Names words);
  void SetStreamState(StreamState state) { state_ = std::move(state); }
  // Returns false if there is no key, because it was given no element that is still alive.
  bool Finish();

  // Whether it is a list, set, sorted set or hash that was given no element at all.
  bool empty() const { return added_ == 0 && type_ != KeyType::kStream; }

 private:
  void AddField(const Element& element);
  void FinishStream();

  const KeyType type_;
  const Millis deadline_;
  Entry entry_;
  uint64_t added_ = 0;
  // The one that suits the type.
  std::optional<ListBuilder> list_;
  std::optional<MemberTable> members_;
  std::optional<SortedSetBuilder> sorted_set_;
  std::optional<StreamValue> stream_;
  SeenFilter seen_members_;
  StreamState state_;
  absl::InlinedVector<NameValue, 16> fields_;
};

}  // namespace scoria::dump
