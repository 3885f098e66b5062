#pragma once

#include <optional>

#include "dump/rdb_streams.h"

namespace scoria::dump::rdb {

// Finds what has to be known before the first byte is written. It passes over all but streams and
// hashes with deadlines.
class Survey final : public Sink {
 public:
  bool BeginKey(const Key& key) override;
  void Add(const Element& element) override;
  void AddEntry(StreamId id, Names words) override;
  void SetStreamState(StreamState state) override { state_ = std::move(state); }
  void EndKey() override;
  void AddLibrary(std::string_view /*source*/) override { Need(kLibrariesVersion); }

  // The oldest that holds the data.
  int version() const { return version_; }
  // How many stream entries make a node of a bounded size.
  uint64_t node_entries() const;

 private:
  void Need(int version) { version_ = std::max(version_, version); }

  int version_ = kBaseVersion;
  uint64_t largest_entry_ = 1;
  std::optional<StreamState> state_;
  uint64_t length_ = 0;
  StreamId first_;
};

// Writes the same records that `survey` has seen.
class Writer final : public FileWriter {
 public:
  // A payload is what DUMP replies: one value, without its name or deadline.
  enum class Form { kFile, kPayload };

  Writer(Output& out, const Survey& survey, Form form);

  bool BeginKey(const Key& key) override;
  void Add(const Element& element) override;
  void AddEntry(StreamId id, Names words) override;
  void SetStreamState(StreamState state) override { state_ = std::move(state); }
  void EndKey() override;
  void AddLibrary(std::string_view source) override;
  void Finish() override;

 private:
  uint8_t TagOf(const Key& key) const;

  Output& out_;
  const Survey& survey_;
  const Form form_;
  std::optional<int> db_;
  Key key_;
  uint8_t tag_ = 0;
  uint64_t written_ = 0;
  std::optional<StreamWriter> stream_;
  StreamState state_;
};

}  // namespace scoria::dump::rdb
