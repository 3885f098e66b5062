#include "scoria/bitmaps.h"

#include "commands/call.h"
#include "util/numbers.h"

namespace scoria::commands {
namespace {

using Action = BitFieldOp::Action;
using Overflow = BitFieldOp::Overflow;

// With a `field_width`, "#n" is the offset of the nth such field.
uint64_t TakeBitOffset(Args& args, int field_width = 0) {
  std::string_view text = args.Bytes();
  const bool in_fields = field_width > 0 && text.starts_with('#');
  if (in_fields) text.remove_prefix(1);
  const uint64_t unit = in_fields ? field_width : 1;
  const auto count = static_cast<uint64_t>(ParseInt64(text).value_or(-1));
  if (count > Bitmaps::kMaxBitOffset / unit) {
    args.Fail(errors::Invalid("bit offset is not an integer or out of range"));
  }
  return count * unit;
}

// Takes BYTE or BIT if anything is left.
BitRange::Unit TakeUnit(Args& args) {
  if (args.Flag("BIT")) return BitRange::Unit::kBit;
  if (!args.done() && !args.Flag("BYTE")) args.FailSyntax();
  return BitRange::Unit::kByte;
}

absl::Status GetBit(Call& call) {
  const std::string_view key = call.args.Bytes();
  const uint64_t offset = TakeBitOffset(call.args);
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Integer(call.As<Bitmaps>().GetBit(key, offset));
}

absl::Status SetBit(Call& call) {
  const std::string_view key = call.args.Bytes();
  const uint64_t offset = TakeBitOffset(call.args);
  const bool bit = call.args.Int64In(0, 1, "bit is not an integer or out of range") == 1;
  SCORIA_RETURN_IF_ERROR(call.args.Finish());
  return call.Integer(call.As<Bitmaps>().SetBit(key, offset, bit));
}

absl::Status BitCount(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  if (args.left() == 1 || args.left() > 3) return errors::Syntax();
  BitRange range;
  if (!args.done()) range = {args.Int64(), args.Int64(), TakeUnit(args)};
  SCORIA_RETURN_IF_ERROR(args.Finish());
  return call.Integer(call.As<Bitmaps>().BitCount(key, range));
}

absl::Status BitPos(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  const int64_t bit = args.Int64();
  if (bit != 0 && bit != 1) return errors::Invalid("The bit argument must be 1 or 0.");
  if (args.left() > 3) return errors::Syntax();
  BitRange range;
  if (!args.done()) range.first = args.Int64();
  // Redis judges the unit before the last index.
  Args last(args.Take(args.done() ? 0 : 1));
  range.unit = TakeUnit(args);
  if (!last.done()) range.last = last.Int64();
  SCORIA_RETURN_IF_ERROR(args.Finish());
  SCORIA_RETURN_IF_ERROR(last.Finish());
  SCORIA_ASSIGN_OR_RETURN(const auto found, call.As<Bitmaps>().BitPos(key, bit == 1, range));
  found ? call.reply.Count(*found) : call.reply.Integer(-1);
  return absl::OkStatus();
}

absl::Status BitOp(Call& call) {
  using enum BitOperator;
  constexpr std::pair<std::string_view, BitOperator> kOperators[] = {
      {"AND", kAnd},   {"OR", kOr},       {"XOR", kXor},     {"NOT", kNot},
      {"DIFF", kDiff}, {"DIFF1", kDiff1}, {"ANDOR", kAndOr}, {"ONE", kOne}};
  for (const auto& [name, op] : kOperators) {
    if (!call.args.Flag(name)) continue;
    const std::string_view destination = call.args.Bytes();
    return call.Integer(call.As<Bitmaps>().BitOp(op, destination, call.args.Rest()));
  }
  return errors::Syntax();
}

Overflow TakeOverflow(Args& args) {
  if (args.Flag("SAT")) return Overflow::kSaturate;
  if (args.Flag("FAIL")) return Overflow::kFail;
  if (!args.Flag("WRAP")) args.Fail(errors::Invalid("Invalid OVERFLOW type specified"));
  return Overflow::kWrap;
}

BitFieldOp TakeField(Args& args, Action action, Overflow overflow) {
  BitFieldOp op{.action = action, .width = 0, .overflow = overflow};
  const std::string_view type = args.Bytes();
  op.is_signed = type.starts_with('i');
  if (op.is_signed || type.starts_with('u')) {
    op.width = static_cast<int>(std::clamp<int64_t>(ParseInt64(type.substr(1)).value_or(0), 0, 65));
  }
  if (!op.HasValidWidth()) {
    args.Fail(errors::Invalid(
        "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 "
        "is."));
  }
  op.offset = TakeBitOffset(args, op.width);
  if (action != Action::kGet) op.operand = args.Int64();
  return op;
}

absl::Status BitField(Call& call) {
  Args& args = call.args;
  const std::string_view key = args.Bytes();
  absl::InlinedVector<BitFieldOp, 8> ops;
  Overflow overflow = Overflow::kWrap;
  while (!args.done()) {
    if (args.left() > 1 && args.Flag("OVERFLOW")) {
      overflow = TakeOverflow(args);
    } else if (args.left() > 2 && args.Flag("GET")) {
      ops.push_back(TakeField(args, Action::kGet, overflow));
    } else if (args.left() > 3 && args.Flag("SET")) {
      ops.push_back(TakeField(args, Action::kSet, overflow));
    } else if (args.left() > 3 && args.Flag("INCRBY")) {
      ops.push_back(TakeField(args, Action::kIncrBy, overflow));
    } else {
      args.FailSyntax();
    }
  }
  SCORIA_RETURN_IF_ERROR(args.Finish());
  const auto writes = [](const BitFieldOp& op) { return op.action != Action::kGet; };
  if (!call.spec.Has(kWrite) && std::ranges::any_of(ops, writes)) {
    return errors::Invalid("BITFIELD_RO only supports the GET subcommand");
  }
  SCORIA_ASSIGN_OR_RETURN(const auto values, call.As<Bitmaps>().BitField(key, ops));
  call.reply.Array(values.size());
  for (const std::optional<int64_t> value : values) {
    value ? call.reply.Integer(*value) : call.reply.Null();
  }
  return absl::OkStatus();
}

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"getbit", 3, kRead | kFast, kFirstKey, GetBit, "key offset", "Gets one bit of a string."},
    {"setbit", 4, kWrite, kFirstKey, SetBit, "key offset 0 | 1",
     "Sets one bit of a string and returns the old one."},
    {"bitcount", -2, kRead, kFirstKey, BitCount, "key [first last [BYTE | BIT]]",
     "Counts the bits that are set.", "O(chunks stored in the range)"},
    {"bitpos", -3, kRead, kFirstKey, BitPos, "key 0 | 1 [first [last [BYTE | BIT]]]",
     "Finds the first bit that is clear, or set.", "O(chunks stored before it)"},
    {"bitop", -4, kWrite | kStore | kBlind, {.first = 2, .last = -1}, BitOp,
     "AND | OR | XOR | NOT | DIFF | DIFF1 | ANDOR | ONE destination key [key ...]",
     "Combines strings bit by bit, and stores the result.",
     "O(chunks stored); NOT is O(length)"},
    {"bitfield", -2, kWrite, kFirstKey, BitField,
     "key [GET type offset | SET type offset value | INCRBY type offset amount | "
     "OVERFLOW WRAP | SAT | FAIL] ...",
     "Reads and changes integers of any width inside a string.", "O(fields)",
     "Refuses to write a field that would end beyond 512 MB, and a #offset whose product with the "
     "width exceeds 64 bits."},
    {"bitfield_ro", -2, kRead | kFast, kFirstKey, BitField, "key [GET type offset ...]",
     "Reads integers of any width inside a string.", "O(fields)"},
};
// clang-format on

}  // namespace

CommandGroup BitmapCommands() { return {"bitmap", kCommands}; }

}  // namespace scoria::commands
