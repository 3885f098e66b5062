#pragma once

#include <array>

#include "scoria/streams.h"
#include "util/blob.h"
#include "util/bytes.h"

// The shape that the rows of a stream, a group and a consumer share: the last runs of their maps,
// then numbers as varints, then one byte that says how long the numbers are. With the numbers at
// the back, appending to a run changes one stretch of the row.
namespace scoria {

// The first byte of a row's suffix.
inline constexpr std::string_view kEntriesTag = "e";
inline constexpr std::string_view kGroupTag = "g";
inline constexpr std::string_view kConsumerTag = "c";
inline constexpr std::string_view kPendingTag = "p";

inline StreamId TakeStreamId(ByteReader& reader) {
  const uint64_t ms = reader.TakeVarint();
  return {ms, reader.TakeVarint()};
}

// Holds 255 bytes. The most that is asked of it, a group with two maps, is under 240.
class RowNumbers {
 public:
  void Add(uint64_t number) { size_ += PutVarint(number, &bytes_[size_]); }
  void Add(StreamId id) {
    Add(id.ms);
    Add(id.seq);
  }
  std::string_view view() const { return {bytes_.data(), size_}; }
  // With the closing byte.
  std::string_view Finish() {
    bytes_[size_] = static_cast<char>(size_);
    return {bytes_.data(), size_ + 1};
  }

 private:
  std::array<char, 256> bytes_;
  size_t size_ = 0;
};

struct RowParts {
  // `body` lies within `row`.
  RowParts(Blob row, std::string_view body) : row(std::move(row)), runs(body), numbers({}) {
    const size_t size = body.empty() ? 0 : static_cast<uint8_t>(body.back());
    if (size >= body.size()) RaiseDamaged("a stream's row is cut short");
    runs = ByteReader(body.substr(0, body.size() - 1 - size));
    numbers = ByteReader(body.substr(body.size() - 1 - size, size));
  }
  explicit RowParts(const Blob& row) : RowParts(row, row.view()) {}

  Blob row;
  ByteReader runs;
  ByteReader numbers;
};

}  // namespace scoria
