#include "dump/rdb_codec.h"

#include <lzf.h>

#include "dump/records.h"
#include "util/bytes.h"
#include "util/text.h"

namespace scoria::dump::rdb {
namespace {

constexpr uint8_t kLength14 = 0x40;
constexpr uint8_t kLength32 = 0x80;
constexpr uint8_t kLength64 = 0x81;
constexpr uint8_t kInt8 = 0xC0;
constexpr uint8_t kInt16 = 0xC1;
constexpr uint8_t kInt32 = 0xC2;
constexpr uint8_t kCompressed = 0xC3;
// Three bytes of LZF stand for 264 at most.
constexpr uint64_t kMaxExpansion = 88;
constexpr size_t kFooterBytes = 10;

}  // namespace

uint64_t Decoder::LengthFrom(uint8_t first) {
  if (first < kLength14) return first;
  if (first < kLength32) return (first & 0x3FU) << 8 | input_.TakeByte();
  if (first == kLength32) return be32toh(input_.TakeLittle<uint32_t>());
  if (first == kLength64) return be64toh(input_.TakeLittle<uint64_t>());
  Reject(Cat("a length cannot start with the byte ", first));
}

std::string_view Decoder::TakeString() {
  switch (const uint8_t first = input_.TakeByte()) {
    case kInt8:
      return (number_ = NumberText(int64_t{input_.TakeLittle<int8_t>()})).view();
    case kInt16:
      return (number_ = NumberText(int64_t{input_.TakeLittle<int16_t>()})).view();
    case kInt32:
      return (number_ = NumberText(int64_t{input_.TakeLittle<int32_t>()})).view();
    case kCompressed:
      return TakeCompressed();
    default:
      return input_.Take(LengthFrom(first));
  }
}

std::string_view Decoder::TakeCompressed() {
  const uint64_t stored = TakeLength();
  const uint64_t size = TakeLength();
  const std::string_view bytes = input_.Take(stored);
  if (size == 0 || size > std::min(stored * kMaxExpansion, Input::kMaxRun)) {
    Reject(Cat(stored, " compressed bytes cannot hold a string of ", size));
  }
  if (expanded_.size() < size) expanded_.resize(size);
  if (lzf_decompress(bytes.data(), stored, expanded_.data(), size) != size) {
    Reject("a compressed string is damaged");
  }
  return {expanded_.data(), size};
}

void WriteLength(Output& out, uint64_t length) {
  if (length < kLength14) {
    out.WriteByte(length);
  } else if (length < (1U << 14)) {
    out.WriteLittle(htobe16(kLength14 << 8 | length));
  } else if (length <= UINT32_MAX) {
    out.WriteByte(kLength32);
    out.WriteLittle(htobe32(length));
  } else {
    out.WriteByte(kLength64);
    out.Write(Big64(length).view());
  }
}

void WriteString(Output& out, std::string_view bytes) {
  WriteLength(out, bytes.size());
  out.Write(bytes);
}

void WriteFooter(Output& out, int version) {
  out.WriteLittle(static_cast<uint16_t>(version));
  out.WriteLittle(out.Crc());
  out.Flush();
}

std::optional<Payload> OpenPayload(std::string_view bytes) {
  if (bytes.size() < kFooterBytes) return std::nullopt;
  Input input(bytes, "");
  const Payload payload{input.Take(bytes.size() - kFooterBytes), input.TakeLittle<uint16_t>()};
  if (payload.version > kNewestVersion && payload.version != kValkeyVersion) return std::nullopt;
  const uint64_t crc = input.Crc();
  const auto stored = input.TakeLittle<uint64_t>();
  if (stored != 0 && stored != crc) return std::nullopt;
  return payload;
}

}  // namespace scoria::dump::rdb
