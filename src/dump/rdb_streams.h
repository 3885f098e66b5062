#pragma once

#include <string>
#include <vector>

#include "dump/packed.h"
#include "dump/rdb_codec.h"
#include "dump/records.h"

// Streams in RDB, in both directions.
namespace scoria::dump::rdb {

// Gives `sink` the entries and the state. Returns a phrase for Destination::Unsupported() if the
// stream has state that records cannot carry, and otherwise nothing.
std::string_view ReadStream(Decoder& decoder, uint8_t tag, Sink& sink);

// The oldest version that keeps all of `state`, for a stream of `length` entries from `first` on.
int VersionFor(const StreamState& state, uint64_t length, StreamId first);
uint8_t StreamTagFor(int version);

class StreamWriter {
 public:
  // Every node but the last has `node_entries`, because the number of nodes comes first.
  StreamWriter(Output& out, int version, uint64_t length, uint64_t node_entries);

  void AddEntry(StreamId id, Names words);
  void Finish(const StreamState& state);

 private:
  void BeginNode(StreamId id, Names words);
  void WriteId(StreamId id);
  void WriteGroup(const StreamState::Group& group);

  Output& out_;
  const uint8_t tag_;
  const uint64_t length_;
  const uint64_t node_entries_;
  uint64_t written_ = 0;
  StreamId first_;
  StreamId master_;
  std::vector<std::string> master_fields_;
  ListpackWriter node_;
};

}  // namespace scoria::dump::rdb
