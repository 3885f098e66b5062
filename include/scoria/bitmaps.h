#pragma once

#include "scoria/common.h"

namespace scoria {

// Both ends are included, and negative ones count from the end of the string.
struct BitRange {
  enum class Unit { kByte, kBit };
  int64_t first = 0;
  std::optional<int64_t> last = {};  // nullopt: to the end
  Unit unit = Unit::kByte;
};

// A bit of the result is set if it is set in...
enum class BitOperator {
  kAnd,    // all sources
  kOr,     // any source
  kXor,    // an odd number of sources
  kNot,    // not the one source
  kDiff,   // the first source and no other
  kDiff1,  // another source but not the first
  kAndOr,  // the first source and another
  kOne,    // exactly one source
};

// One step of BitField, on an integer of 1 to 64 bits if signed, or 1 to 63 if not.
struct BitFieldOp {
  enum class Action { kGet, kSet, kIncrBy };
  enum class Overflow { kWrap, kSaturate, kFail };
  Action action = Action::kGet;
  bool is_signed = false;
  int width = 8;
  uint64_t offset = 0;  // of the highest bit
  int64_t operand = 0;
  Overflow overflow = Overflow::kWrap;

  bool HasValidWidth() const { return width >= 1 && width <= (is_signed ? 64 : 63); }
};

// Strings as arrays of bits. Bit 0 is the highest of the first byte, and a missing key, like all
// that lies beyond a string's end, is zeros. Stretches that were never written take no space, and
// no time to count or combine. An offset above kMaxBitOffset is InvalidArgument.
class Bitmaps {
 public:
  static constexpr uint64_t kMaxBitOffset = (uint64_t{1} << 32) - 1;

  explicit Bitmaps(const Context& context) : context_(context) {}

  // GETBIT.
  absl::StatusOr<bool> GetBit(std::string_view key, uint64_t offset);
  // SETBIT. Grows the string as needed, and returns the bit as it was.
  absl::StatusOr<bool> SetBit(std::string_view key, uint64_t offset, bool bit);
  // BITCOUNT: how many bits are set. O(bytes stored in the range).
  absl::StatusOr<uint64_t> BitCount(std::string_view key, const BitRange& range = {});
  // BITPOS: the offset of the first bit equal to `bit`, or nullopt. If the range has no `last`,
  // the zeros beyond the end count.
  absl::StatusOr<std::optional<uint64_t>> BitPos(std::string_view key, bool bit,
                                                 const BitRange& range = {});
  // BITOP. Replaces `destination`, which may be a source, with a string as long as the longest
  // source, and returns that length. An empty result deletes it. InvalidArgument unless kNot has
  // one source, kDiff, kDiff1 and kAndOr at least two, and the others at least one. O(bytes
  // stored); kNot is O(length).
  absl::StatusOr<uint64_t> BitOp(BitOperator op, std::string_view destination, Names sources);
  // BITFIELD and BITFIELD_RO. For each step in turn: the field's value, its old one for kSet, its
  // new one for kIncrBy, or nullopt if Overflow::kFail left it alone.
  absl::StatusOr<std::vector<std::optional<int64_t>>> BitField(std::string_view key,
                                                               absl::Span<const BitFieldOp> ops);

 private:
  const Context& context_;
};

}  // namespace scoria
