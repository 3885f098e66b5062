// BITOP, one block at a time.

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "scoria/bitmaps.h"
#include "types/errors.h"
#include "types/replacement.h"
#include "types/string_value.h"
#include "util/bit_arrays.h"
#include "util/text.h"

namespace scoria {
namespace {

using enum BitOperator;

constexpr uint64_t kBlockSize = StringBuilder::kBlockSize;
constexpr uint64_t kNowhere = StringValue::kMaxSize;

// Reads a string in ascending blocks.
class BlockReader {
 public:
  explicit BlockReader(const StringValue& value)
      : pieces_(value, 0, value.size()), valid_(pieces_.Next()) {}

  // The first offset from `offset` on that may not be zero.
  uint64_t NextStored(uint64_t offset) {
    while (valid_ && PieceEnd() <= offset) valid_ = pieces_.Next();
    return valid_ ? std::max(offset, pieces_.offset()) : kNowhere;
  }

  // Valid until the next call. `scratch` may back the result.
  std::string_view Read(Extent block, std::string& scratch) {
    const uint64_t end = block.offset + block.length;
    if (NextStored(block.offset) == block.offset && PieceEnd() >= end) {
      return pieces_.bytes().substr(block.offset - pieces_.offset(), block.length);
    }
    scratch.clear();
    for (uint64_t at = NextStored(block.offset); at < end;
         at = NextStored(block.offset + scratch.size())) {
      scratch.resize(at - block.offset);
      scratch += pieces_.bytes().substr(at - pieces_.offset(), end - at);
    }
    scratch.resize(block.length);
    return scratch;
  }

 private:
  uint64_t PieceEnd() const { return pieces_.offset() + pieces_.bytes().size(); }

  StringValue::Pieces pieces_;
  bool valid_;
};

// How a source joins the blend of all that follow it.
Blend BlendOf(BitOperator op, bool is_first) {
  if (op == kAnd) return Blend::kAnd;
  if (op == kXor || op == kNot || op == kOne) return Blend::kXor;
  if (op == kOr || !is_first) return Blend::kOr;
  return op == kDiff ? Blend::kOnlySource : op == kDiff1 ? Blend::kOnlyTarget : Blend::kAnd;
}

class Combiner {
 public:
  Combiner(BitOperator op, absl::Span<const StringValue> sources)
      : op_(op), readers_(sources.begin(), sources.end()) {}

  // The first block from `offset` on in which the result may not be zeros.
  uint64_t NextBlock(uint64_t offset) {
    if (op_ == kNot) return offset;
    uint64_t next = readers_.front().NextStored(offset);
    for (BlockReader& reader : readers_) {
      const uint64_t stored = reader.NextStored(offset);
      next = op_ == kAnd ? std::max(next, stored) : std::min(next, stored);
    }
    return next - next % kBlockSize;
  }

  std::string_view Combine(Extent block) {
    result_.assign(block.length, op_ == kAnd || op_ == kNot ? '\xff' : '\0');
    if (op_ == kOne) repeated_.assign(block.length, '\0');
    for (size_t index = readers_.size(); index-- > 0;) {
      const std::string_view source = readers_[index].Read(block, scratch_);
      if (op_ == kOne) {
        overlap_ = result_;
        BlendBits(Blend::kAnd, overlap_, source);
        BlendBits(Blend::kOr, repeated_, overlap_);
      }
      BlendBits(BlendOf(op_, index == 0), result_, source);
    }
    if (op_ == kOne) BlendBits(Blend::kOnlyTarget, result_, repeated_);
    return result_;
  }

 private:
  const BitOperator op_;
  std::vector<BlockReader> readers_;
  std::string result_;
  std::string scratch_;
  // For kOne: the bits that were seen twice, and those that the current source repeats.
  std::string repeated_;
  std::string overlap_;
};

absl::Status CheckSourceCount(BitOperator op, size_t count) {
  if (op == kNot && count != 1) {
    return errors::Invalid("BITOP NOT must be called with a single source key.");
  }
  if ((op == kDiff || op == kDiff1 || op == kAndOr) && count < 2) {
    const char* const name = op == kDiff ? "DIFF" : op == kDiff1 ? "DIFF1" : "ANDOR";
    return errors::Invalid(Cat("BITOP ", name, " must be called with at least two source keys."));
  }
  return count == 0 ? errors::Invalid("BITOP needs a source key") : absl::OkStatus();
}

}  // namespace

absl::StatusOr<uint64_t> Bitmaps::BitOp(BitOperator op, std::string_view destination,
                                        Names sources) {
  SCORIA_RETURN_IF_ERROR(CheckSourceCount(op, sources.size()));
  absl::InlinedVector<std::string_view, 16> keys(sources.begin(), sources.end());
  keys.push_back(destination);
  return Write(context_, keys, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    std::vector<StringValue> values;
    uint64_t size = 0;
    for (const std::string_view key : sources) {
      SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
      size = std::max(size, value.size());
      values.push_back(std::move(value));
    }
    StringBuilder result(edit, size);
    Combiner combiner(op, values);
    for (uint64_t at = combiner.NextBlock(0); at < size; at = combiner.NextBlock(at + kBlockSize)) {
      const Extent block{at, std::min(kBlockSize, size - at)};
      edit.Charge(sources.size() * (1 + block.length / 2048));
      result.Add(at, combiner.Combine(block));
    }
    Entry entry(edit, destination);
    const Replacement replacement(entry);
    size > 0 ? result.SaveTo(entry, /*deadline=*/0) : entry.Erase();
    replacement.Notify(EventClass::kString, "set");
    return size;
  });
}

}  // namespace scoria
