#include "scoria/bitmaps.h"

#include <algorithm>
#include <bit>

#include "types/errors.h"
#include "types/string_value.h"
#include "util/bit_arrays.h"

namespace scoria {
namespace {

using Action = BitFieldOp::Action;
using Overflow = BitFieldOp::Overflow;
using FieldValues = std::vector<std::optional<int64_t>>;

// The bytes that hold some bits.
Extent BytesOf(Extent bits) {
  return {bits.offset / 8, (bits.offset + bits.length + 7) / 8 - bits.offset / 8};
}

Extent BitsOf(const StringValue& value, const BitRange& range, decltype(ClampRange) clamp) {
  const int64_t last = range.last.value_or(-1);
  if (range.unit == BitRange::Unit::kBit) return clamp(8 * value.size(), range.first, last);
  const Extent bytes = clamp(value.size(), range.first, last);
  return {8 * bytes.offset, 8 * bytes.length};
}

// The bits of the byte at `offset` that lie outside `bits`, which overlaps it.
uint8_t Outside(Extent bits, uint64_t offset) {
  const uint64_t before = std::max(bits.offset, 8 * offset) - 8 * offset;
  const uint64_t after =
      std::max(8 * offset + 8, bits.offset + bits.length) - bits.offset - bits.length;
  return static_cast<uint8_t>(0xFF00U >> before | ((1U << after) - 1));
}

uint64_t CountBits(const StringValue& value, Extent bits) {
  const Extent bytes = BytesOf(bits);
  uint64_t count = 0;
  value.ForEachPiece(bytes.offset, bytes.length, [&](uint64_t offset, std::string_view piece) {
    const auto excess = [&](size_t at) {
      return std::popcount(static_cast<uint8_t>(piece[at] & Outside(bits, offset + at)));
    };
    count += CountSetBits(piece) - excess(0) - (piece.size() > 1 ? excess(piece.size() - 1) : 0);
    return true;
  });
  return count;
}

// The offset of the first `bit` in `bits`. If there is none, the result is at or beyond their end.
uint64_t FindBit(const StringValue& value, Extent bits, bool bit) {
  const Extent bytes = BytesOf(bits);
  const uint8_t filler = bit ? 0 : 0xFF;
  uint64_t searched = bytes.offset;
  for (StringValue::Pieces pieces(value, bytes.offset, bytes.length); pieces.Next();) {
    if (!bit && pieces.offset() > searched) break;
    const std::string_view piece = pieces.bytes();
    for (size_t at = 0; (at += SkipBytes(piece.substr(at), filler)) < piece.size(); ++at) {
      const uint64_t offset = pieces.offset() + at;
      const auto hits = static_cast<uint8_t>((piece[at] ^ filler) & ~Outside(bits, offset));
      if (hits != 0) return 8 * offset + std::countl_zero(hits);
    }
    searched = pieces.offset() + piece.size();
  }
  return bit ? bits.offset + bits.length : std::max(8 * searched, bits.offset);
}

// An integer inside a string, with the rest of the bytes that it touches.
class Field {
 public:
  Field(const StringValue& value, const BitFieldOp& op)
      : op_(op), bytes_(BytesOf({op.offset, static_cast<uint64_t>(op.width)})) {
    std::string stored = value.Read(std::min(bytes_.offset, value.size()), bytes_.length);
    stored.resize(bytes_.length);
    for (const char byte : stored) window_ = window_ << 8 | static_cast<uint8_t>(byte);
  }

  uint64_t end() const { return bytes_.offset + bytes_.length; }
  int64_t Get() const { return Wrap(window_ >> Shift()); }

  // What the step would store, or nullopt if it fails on overflow.
  std::optional<int64_t> Outcome() const {
    const __int128_t max = Mask() >> (op_.is_signed ? 1 : 0);
    const __int128_t min = op_.is_signed ? -max - 1 : 0;
    __int128_t wanted = op_.operand;
    if (op_.action == Action::kIncrBy) {
      wanted += Get();
    } else if (wanted < min && (!op_.is_signed || max - wanted > INT64_MAX)) {
      // Redis takes these for too large, not too small.
      wanted += __int128_t{1} << 64;
    }
    if ((wanted >= min && wanted <= max) || op_.overflow == Overflow::kWrap) return Wrap(wanted);
    if (op_.overflow == Overflow::kFail) return std::nullopt;
    return static_cast<int64_t>(std::clamp(wanted, min, max));
  }

  void Store(StringValue& value, int64_t number) const {
    __uint128_t window = window_ & ~(__uint128_t{Mask()} << Shift());
    window |= __uint128_t{static_cast<uint64_t>(number) & Mask()} << Shift();
    std::string stored(bytes_.length, '\0');
    for (size_t at = stored.size(); at-- > 0; window >>= 8) stored[at] = static_cast<char>(window);
    value.Write(bytes_.offset, stored);
  }

 private:
  uint64_t Shift() const { return 8 * end() - op_.offset - op_.width; }
  uint64_t Mask() const { return ~uint64_t{0} >> (64 - op_.width); }
  int64_t Wrap(__uint128_t bits) const {
    const uint64_t low = static_cast<uint64_t>(bits) & Mask();
    const bool negative = op_.is_signed && low > Mask() >> 1;
    return static_cast<int64_t>(negative ? low | ~Mask() : low);
  }

  const BitFieldOp& op_;
  Extent bytes_;
  __uint128_t window_ = 0;
};

// Runs the steps, and gives `report` the result of each.
absl::Status RunFields(const Context& context, std::string_view key,
                       absl::Span<const BitFieldOp> ops,
                       absl::FunctionRef<void(std::optional<int64_t>)> report) {
  bool writes = false;
  for (const BitFieldOp& op : ops) {
    if (!op.HasValidWidth()) return errors::Invalid("a bit field's width is out of range");
    if (op.offset > Bitmaps::kMaxBitOffset) return errors::Invalid("bit offset is out of range");
    writes = writes || op.action != Action::kGet;
  }
  return Run(context, {.keys = {&key, 1}, .writes = writes}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    bool changed = false;
    for (const BitFieldOp& op : ops) {
      const Field field(value, op);
      const int64_t before = field.Get();
      if (op.action == Action::kGet) {
        report(before);
        continue;
      }
      if (field.end() > StringValue::kMaxSize) return errors::StringTooLong();
      const std::optional<int64_t> after = field.Outcome();
      // Even a step that fails makes room for its field.
      if (field.end() > value.size() || after.value_or(before) != before) {
        field.Store(value, after.value_or(before));
        changed = true;
      }
      report(after && op.action == Action::kSet ? before : after);
    }
    if (changed) value.entry().Notify(EventClass::kString, "setbit");
    return absl::OkStatus();
  });
}

absl::StatusOr<bool> RunOnBit(const Context& context, std::string_view key, Action action,
                              uint64_t offset, bool bit) {
  const BitFieldOp op{.action = action, .width = 1, .offset = offset, .operand = bit ? 1 : 0};
  bool before = false;
  SCORIA_RETURN_IF_ERROR(
      RunFields(context, key, {&op, 1}, [&](std::optional<int64_t> old) { before = old == 1; }));
  return before;
}

}  // namespace

absl::StatusOr<bool> Bitmaps::GetBit(std::string_view key, uint64_t offset) {
  return RunOnBit(context_, key, Action::kGet, offset, false);
}

absl::StatusOr<bool> Bitmaps::SetBit(std::string_view key, uint64_t offset, bool bit) {
  return RunOnBit(context_, key, Action::kSet, offset, bit);
}

absl::StatusOr<FieldValues> Bitmaps::BitField(std::string_view key,
                                              absl::Span<const BitFieldOp> ops) {
  FieldValues values;
  values.reserve(ops.size());
  SCORIA_RETURN_IF_ERROR(RunFields(context_, key, ops,
                                   [&](std::optional<int64_t> value) { values.push_back(value); }));
  return values;
}

absl::StatusOr<uint64_t> Bitmaps::BitCount(std::string_view key, const BitRange& range) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const StringValue value, StringValue::Open(edit, key));
    return CountBits(value, BitsOf(value, range, ClampOrderedRange));
  });
}

absl::StatusOr<std::optional<uint64_t>> Bitmaps::BitPos(std::string_view key, bool bit,
                                                        const BitRange& range) {
  using Position = std::optional<uint64_t>;
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<Position> {
    SCORIA_ASSIGN_OR_RETURN(const StringValue value, StringValue::Open(edit, key));
    if (!value.exists()) return bit ? Position() : Position(0);
    const Extent bits = BitsOf(value, range, ClampRange);
    if (bits.length == 0) return Position();
    const uint64_t found = FindBit(value, bits, bit);
    return found < bits.offset + bits.length || (!bit && !range.last) ? Position(found)
                                                                      : Position();
  });
}

}  // namespace scoria
