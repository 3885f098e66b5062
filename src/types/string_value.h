#pragma once

#include "types/run.h"

namespace scoria {

// The bytes of a string key, whichever way they are stored: whole in the key record while short,
// and otherwise as chunks, where whatever is missing reads as zeros.
class StringValue {
 public:
  static constexpr uint64_t kMaxSize = uint64_t{512} << 20;

  // Fails if the key holds another type. A missing key is an empty string that does not exist.
  static absl::StatusOr<StringValue> Open(Edit& edit, std::string_view key);
  // For a key of any type; only Assign() may be called on one that is not a string.
  explicit StringValue(Entry entry);

  Entry& entry() { return entry_; }
  bool exists() const { return entry_.exists(); }
  uint64_t size() const { return size_; }

  // Up to `length` bytes from `offset`, which is at most size().
  std::string Read(uint64_t offset, uint64_t length) const;
  // All of it, without a copy if it is short. `scratch` may back the result.
  std::string_view View(std::string& scratch) const;
  // Visits the stored pieces of [offset, offset + length) in order, with their offsets, until
  // `visit` returns false. The gaps between them are zeros.
  void ForEachPiece(uint64_t offset, uint64_t length,
                    absl::FunctionRef<bool(uint64_t, std::string_view)> visit) const;

  // Replaces the value, whatever its type, and the deadline.
  void Assign(std::string_view bytes, Millis deadline);
  // Overwrites from `offset`, growing the string as needed, up to kMaxSize. Keeps the deadline.
  void Write(uint64_t offset, std::string_view bytes);

 private:
  void WriteChunks(store::Id id, uint64_t offset, std::string_view bytes, uint64_t stored_size);
  void SaveSpread(store::Id id, Millis deadline);

  Entry entry_;
  uint64_t size_ = 0;
  int chunk_bits_ = 0;  // log2 of the chunk size
};

}  // namespace scoria
