#include "types/string_value.h"

#include "store/cursor.h"
#include "types/errors.h"

namespace scoria {
namespace {

using store::Family;
using store::Id;

// A value that is set whole is mostly read whole: it stays in the record longer, and then gets
// chunks that are large enough for blob files. One that is edited gets small chunks early.
constexpr uint64_t kMaxAssignedInline = 16 * 1024 - 64;
constexpr int kAssignedChunkBits = 16;
constexpr uint64_t kMaxEditedInline = 1024;
constexpr int kEditedChunkBits = 10;
// Up to this many chunks are fetched one by one, through the row cache.
constexpr uint64_t kMaxPointReads = 256;
// In the record, in place of the chunk size: the value is one row of Family::kHll.
constexpr int kOneRow = 0;
// Every sparse HyperLogLog that PFADD makes is this short.
constexpr uint64_t kMaxInlineSketch = 3000;

void SaveSpread(Entry& entry, Millis deadline, Id id, int chunk_bits, uint64_t size) {
  entry.Save({.type = store::Type::kString, .deadline = deadline, .id = id},
             {Varint(chunk_bits).view(), Varint(size).view()});
}

}  // namespace

Extent ClampRange(uint64_t size, int64_t first, int64_t last) {
  const auto end = static_cast<int64_t>(size);
  const int64_t from = std::max<int64_t>(first < 0 ? end + first : first, 0);
  const int64_t to = std::min(std::max<int64_t>(last < 0 ? end + last : last, 0), end - 1);
  if (from > to) return {};
  return {static_cast<uint64_t>(from), static_cast<uint64_t>(to - from + 1)};
}

Extent ClampOrderedRange(uint64_t size, int64_t first, int64_t last) {
  return first < 0 && first > last ? Extent() : ClampRange(size, first, last);
}

void StringBuilder::Add(uint64_t offset, std::string_view block) {
  if (size_ <= kMaxAssignedInline) {
    inline_.resize(offset);
    inline_ += block;
    return;
  }
  block = block.substr(0, block.find_last_not_of('\0') + 1);
  if (block.empty()) return;
  edit_.Insert({Family::kChunks, Owner(), Big64(offset >> kBlockBits).view()}, Blob(block));
}

Id StringBuilder::Owner() {
  if (id_ == 0) id_ = edit_.NewId();
  return id_;
}

void StringBuilder::SaveTo(Entry& entry, Millis deadline) {
  if (size_ > kMaxAssignedInline) return SaveSpread(entry, deadline, Owner(), kBlockBits, size_);
  inline_.resize(size_);
  entry.Save({.type = store::Type::kString, .deadline = deadline}, {inline_});
}

absl::StatusOr<StringValue> StringValue::Open(Edit& edit, std::string_view key) {
  Entry entry(edit, key);
  if (!entry.Admits(store::Type::kString)) return errors::WrongType();
  return StringValue(std::move(entry));
}

StringValue::StringValue(Entry entry) : entry_(std::move(entry)) {
  if (entry_.header().id == 0) {
    size_ = entry_.body().size();
  } else if (entry_.Admits(store::Type::kString)) {
    ByteReader body(entry_.body());
    chunk_bits_ = body.TakeByte();
    size_ = body.TakeVarint();
    if (chunk_bits_ > kAssignedChunkBits) RaiseDamaged("a string's chunk size is too large");
  }
}

bool StringValue::chunked() const { return entry_.header().id != 0 && chunk_bits_ != kOneRow; }

std::string_view StringValue::Unchunked() const {
  if (entry_.header().id == 0) return entry_.body();
  if (!row_) row_ = entry_.edit().Get({Family::kHll, entry_.header().id, {}});
  if (row_.size() != size_) RaiseDamaged("a HyperLogLog's row has the wrong size");
  return row_.view();
}

StringValue::Pieces::Pieces(const StringValue& value, uint64_t offset, uint64_t length)
    : value_(value), from_(offset), to_(offset + std::min(length, value.size_ - offset)) {
  if (from_ == to_) return;
  end_chunk_ = 1;
  if (!value.chunked()) return;
  next_chunk_ = from_ >> value.chunk_bits_;
  end_chunk_ = ((to_ - 1) >> value.chunk_bits_) + 1;
  if (end_chunk_ - next_chunk_ <= kMaxPointReads) return;
  cursor_ = std::make_unique<store::Cursor>(
      value.entry_.edit(),
      store::Range{Family::kChunks, value.entry_.header().id,
                   std::string(Big64(next_chunk_).view()), std::string(Big64(end_chunk_).view())});
}

StringValue::Pieces::Pieces(Pieces&&) noexcept = default;
StringValue::Pieces::~Pieces() = default;

bool StringValue::Pieces::Next() {
  Edit& edit = value_.entry_.edit();
  while (next_chunk_ < end_chunk_) {
    std::string_view chunk;
    if (!value_.chunked()) {
      chunk = value_.Unchunked();
    } else if (!cursor_) {
      chunk_ = edit.Get({Family::kChunks, value_.entry_.header().id, Big64(next_chunk_).view()});
      chunk = chunk_.view();
    } else if (cursor_->Next()) {
      next_chunk_ = ByteReader(cursor_->suffix()).TakeBig64();
      chunk = cursor_->value();
      edit.Charge(chunk.size() / 512);
    } else {
      break;
    }
    const uint64_t start = next_chunk_++ << value_.chunk_bits_;
    offset_ = std::max(start, from_);
    const uint64_t end = std::min(start + chunk.size(), to_);
    if (offset_ >= end) continue;
    bytes_ = chunk.substr(offset_ - start, end - offset_);
    return true;
  }
  return false;
}

void StringValue::ForEachPiece(uint64_t offset, uint64_t length,
                               absl::FunctionRef<bool(uint64_t, std::string_view)> visit) const {
  for (Pieces pieces(*this, offset, length);
       pieces.Next() && visit(pieces.offset(), pieces.bytes());) {
  }
}

std::string StringValue::Read(uint64_t offset, uint64_t length) const {
  length = std::min(length, size_ - offset);
  if (!chunked()) return std::string(Unchunked().substr(offset, length));
  entry_.edit().Charge(length / 4096);
  std::string bytes;
  bytes.reserve(length);
  ForEachPiece(offset, length, [&](uint64_t at, std::string_view piece) {
    bytes.resize(at - offset);
    bytes += piece;
    return true;
  });
  bytes.resize(length);
  return bytes;
}

std::string_view StringValue::View(std::string& scratch) const {
  if (!chunked()) return Unchunked();
  scratch = Read(0, size_);
  return scratch;
}

void StringValue::Assign(std::string_view bytes, Millis deadline) {
  size_ = bytes.size();
  if (size_ <= kMaxAssignedInline) {
    entry_.Save({.type = store::Type::kString, .deadline = deadline}, {bytes});
    return;
  }
  const Id id = entry_.edit().NewId();
  chunk_bits_ = kAssignedChunkBits;
  WriteChunks(id, 0, bytes, /*stored_size=*/0);
  SaveSpread(entry_, deadline, id, chunk_bits_, size_);
}

void StringValue::AssignSketch(std::string_view bytes) {
  const Millis deadline = entry_.header().deadline;
  if (bytes.size() <= kMaxInlineSketch || bytes.size() > kMaxAssignedInline) {
    return Assign(bytes, deadline);
  }
  const bool has_row = entry_.header().id != 0 && !chunked();
  const Id id = has_row ? entry_.header().id : entry_.edit().NewId();
  row_ = Blob(bytes);
  entry_.edit().Put({Family::kHll, id, {}}, row_);
  if (has_row && row_.size() == size_) return;
  size_ = row_.size();
  chunk_bits_ = kOneRow;
  SaveSpread(entry_, deadline, id, chunk_bits_, size_);
}

void StringValue::Write(uint64_t offset, std::string_view bytes) {
  const uint64_t old_size = size_;
  const uint64_t new_size = std::max(size_, offset + bytes.size());
  const Millis deadline = entry_.header().deadline;
  Id id = entry_.header().id;
  if (id == 0 && new_size <= kMaxEditedInline) {
    static constexpr char kZeros[kMaxEditedInline] = {};
    const std::string_view old = entry_.body();
    const std::string_view before = old.substr(0, offset);
    entry_.Save({.type = store::Type::kString, .deadline = deadline},
                {before, std::string_view(kZeros, offset - before.size()), bytes,
                 old.substr(std::min(offset + bytes.size(), old_size))});
    size_ = new_size;
    return;
  }
  if (!chunked()) {
    const std::string_view old = Unchunked();
    id = entry_.edit().NewId();
    chunk_bits_ = kEditedChunkBits;
    WriteChunks(id, 0, old, /*stored_size=*/0);
  }
  WriteChunks(id, offset, bytes, old_size);
  size_ = new_size;
  if (size_ != old_size || id != entry_.header().id) {
    SaveSpread(entry_, deadline, id, chunk_bits_, size_);
  }
}

// No chunk exists at or beyond `stored_size`.
void StringValue::WriteChunks(Id id, uint64_t offset, std::string_view bytes,
                              uint64_t stored_size) {
  Edit& edit = entry_.edit();
  const uint64_t chunk_size = uint64_t{1} << chunk_bits_;
  while (!bytes.empty()) {
    const uint64_t within = offset % chunk_size;
    const std::string_view part = bytes.substr(0, chunk_size - within);
    const Big64 number(offset >> chunk_bits_);
    const store::RowKey row{Family::kChunks, id, number.view()};
    const bool may_exist = offset - within < stored_size;
    const Blob old = may_exist && part.size() < chunk_size ? edit.Get(row) : Blob();
    Blob chunk = Blob::Build(std::max(old.size(), within + part.size()), [&](char* out) {
      std::ranges::copy(old.view(), out);
      if (within > old.size()) std::fill(out + old.size(), out + within, '\0');
      std::ranges::copy(part, out + within);
    });
    may_exist ? edit.Put(row, std::move(chunk)) : edit.Insert(row, std::move(chunk));
    offset += part.size();
    bytes.remove_prefix(part.size());
  }
}

absl::Status StringValue::Verify() const {
  if (size_ > kMaxSize) return absl::DataLossError("a string is too long");
  const Id id = entry_.header().id;
  if (id == 0) return absl::OkStatus();
  Edit& edit = entry_.edit();
  if (!chunked()) {
    return edit.Get({Family::kHll, id, {}}).size() == size_
               ? absl::OkStatus()
               : absl::DataLossError("a HyperLogLog's row is missing or has the wrong size");
  }
  for (store::Cursor chunks(edit, {Family::kChunks, id}); chunks.Next();) {
    const uint64_t number = ByteReader(chunks.suffix()).TakeBig64();
    const uint64_t size = chunks.value().size();
    if (chunks.suffix().size() != Big64::kSize || size > uint64_t{1} << chunk_bits_ ||
        number > size_ >> chunk_bits_ || (number << chunk_bits_) + size > size_) {
      return absl::DataLossError("a string's chunk is too long or lies beyond its end");
    }
  }
  return absl::OkStatus();
}

}  // namespace scoria
