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

}  // namespace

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
  }
}

void StringValue::ForEachPiece(uint64_t offset, uint64_t length,
                               absl::FunctionRef<bool(uint64_t, std::string_view)> visit) const {
  length = std::min(length, size_ - offset);
  if (length == 0) return;
  const Id id = entry_.header().id;
  if (id == 0) {
    visit(offset, entry_.body().substr(offset, length));
    return;
  }
  const auto visit_chunk = [&](uint64_t number, std::string_view chunk) {
    const uint64_t start = number << chunk_bits_;
    const uint64_t from = std::max(start, offset);
    const uint64_t to = std::min(start + chunk.size(), offset + length);
    return from >= to || visit(from, chunk.substr(from - start, to - from));
  };
  const uint64_t first = offset >> chunk_bits_;
  const uint64_t end = ((offset + length - 1) >> chunk_bits_) + 1;
  Edit& edit = entry_.edit();
  if (end - first <= kMaxPointReads) {
    for (uint64_t number = first; number < end; ++number) {
      if (!visit_chunk(number, edit.Get({Family::kChunks, id, Big64(number).view()}).view()))
        return;
    }
    return;
  }
  store::Cursor chunks(edit, {Family::kChunks, id, std::string(Big64(first).view()),
                              std::string(Big64(end).view())});
  while (chunks.Next() && visit_chunk(ByteReader(chunks.suffix()).TakeBig64(), chunks.value())) {
  }
}

std::string StringValue::Read(uint64_t offset, uint64_t length) const {
  length = std::min(length, size_ - offset);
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
  if (entry_.header().id == 0) return entry_.body();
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
  SaveSpread(id, deadline);
}

void StringValue::Write(uint64_t offset, std::string_view bytes) {
  const uint64_t old_size = size_;
  size_ = std::max(size_, offset + bytes.size());
  const Millis deadline = entry_.header().deadline;
  Id id = entry_.header().id;
  if (id == 0 && size_ <= kMaxEditedInline) {
    std::string whole(entry_.body());
    whole.resize(size_);
    whole.replace(offset, bytes.size(), bytes);
    entry_.Save({.type = store::Type::kString, .deadline = deadline}, {whole});
    return;
  }
  if (id == 0) {
    id = entry_.edit().NewId();
    chunk_bits_ = kEditedChunkBits;
    WriteChunks(id, 0, entry_.body(), /*stored_size=*/0);
  }
  WriteChunks(id, offset, bytes, old_size);
  if (size_ != old_size || id != entry_.header().id) SaveSpread(id, deadline);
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
    edit.Put(row, Blob::Build(std::max(old.size(), within + part.size()), [&](char* out) {
               std::ranges::copy(old.view(), out);
               if (within > old.size()) std::fill(out + old.size(), out + within, '\0');
               std::ranges::copy(part, out + within);
             }));
    offset += part.size();
    bytes.remove_prefix(part.size());
  }
}

void StringValue::SaveSpread(Id id, Millis deadline) {
  entry_.Save({.type = store::Type::kString, .deadline = deadline, .id = id},
              {Varint(chunk_bits_).view(), Varint(size_).view()});
}

}  // namespace scoria
