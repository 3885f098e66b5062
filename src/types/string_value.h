#pragma once

#include <memory>

#include "types/run.h"

namespace scoria {

namespace store {
class Cursor;
}  // namespace store

struct Extent {
  uint64_t offset = 0;
  uint64_t length = 0;
};

// The part of `size` bytes or bits from `first` to `last`, both included. Negative ends count from
// the back, and one that lies before the start means the start.
Extent ClampRange(uint64_t size, int64_t first, int64_t last);
// The same, but two negative ends in the wrong order select nothing even then.
Extent ClampOrderedRange(uint64_t size, int64_t first, int64_t last);

// Makes a string of a known size in bounded memory. No key changes before SaveTo().
class StringBuilder {
 public:
  static constexpr int kBlockBits = 13;
  static constexpr uint64_t kBlockSize = uint64_t{1} << kBlockBits;

  StringBuilder(Edit& edit, uint64_t size) : edit_(edit), size_(size) {}

  // Adds at most kBlockSize bytes at a multiple of it, in ascending order. What is left out is
  // zeros.
  void Add(uint64_t offset, std::string_view block);
  // Replaces the key's value, whatever its type, and its deadline. Call it once.
  void SaveTo(Entry& entry, Millis deadline);

 private:
  store::Id Owner();

  Edit& edit_;
  const uint64_t size_;
  std::string inline_;
  store::Id id_ = 0;
};

// The bytes of a string key, whichever way they are stored: whole in the key record while short,
// as one row if it is a dense HyperLogLog, and otherwise as chunks, where whatever is missing reads
// as zeros.
class StringValue {
 public:
  static constexpr uint64_t kMaxSize = uint64_t{512} << 20;

  // Walks the stored pieces of [offset, offset + length) in order. The gaps between them are zeros.
  // The value must stay where it is, unchanged.
  class Pieces {
   public:
    Pieces(const StringValue& value, uint64_t offset, uint64_t length);
    Pieces(Pieces&&) noexcept;
    ~Pieces();

    // Moves to the first piece, then to each next one. False at the end.
    bool Next();
    uint64_t offset() const { return offset_; }
    // Not empty, and valid until Next().
    std::string_view bytes() const { return bytes_; }

   private:
    const StringValue& value_;
    const uint64_t from_;
    const uint64_t to_;
    uint64_t next_chunk_ = 0;
    uint64_t end_chunk_ = 0;
    std::unique_ptr<store::Cursor> cursor_;
    Blob chunk_;
    uint64_t offset_ = 0;
    std::string_view bytes_;
  };

  // Fails if the key holds another type. A missing key is an empty string that does not exist.
  static absl::StatusOr<StringValue> Open(Edit& edit, std::string_view key);
  // For a key of any type; only Assign() may be called on one that is not a string.
  explicit StringValue(Entry entry);

  Entry& entry() { return entry_; }
  bool exists() const { return entry_.exists(); }
  uint64_t size() const { return size_; }

  // Up to `length` bytes from `offset`, which is at most size().
  std::string Read(uint64_t offset, uint64_t length) const;
  // All of it, without a copy unless it is in chunks. `scratch` may back the result.
  std::string_view View(std::string& scratch) const;
  // Visits the same Pieces, with their offsets, until `visit` returns false.
  void ForEachPiece(uint64_t offset, uint64_t length,
                    absl::FunctionRef<bool(uint64_t, std::string_view)> visit) const;

  // Replaces the value, whatever its type, and the deadline.
  void Assign(std::string_view bytes, Millis deadline);
  // Replaces the value with a HyperLogLog, which is read whole and changed often. Keeps the
  // deadline.
  void AssignSketch(std::string_view bytes);
  // Overwrites from `offset`, growing the string as needed, up to kMaxSize. Keeps the deadline.
  void Write(uint64_t offset, std::string_view bytes);

  // DataLoss unless the stored form is consistent. Reads every chunk.
  absl::Status Verify() const;

 private:
  bool chunked() const;
  std::string_view Unchunked() const;
  void WriteChunks(store::Id id, uint64_t offset, std::string_view bytes, uint64_t stored_size);

  Entry entry_;
  uint64_t size_ = 0;
  int chunk_bits_ = 0;  // log2 of the chunk size
  mutable Blob row_;    // a HyperLogLog's, once it has been read
};

}  // namespace scoria
