#include "store/record.h"

#include <algorithm>

namespace scoria::store {
namespace {

constexpr uint8_t kTypeBits = 0x0F;
constexpr uint8_t kHasDeadline = 0x10;
constexpr uint8_t kHasFieldDeadline = 0x20;
constexpr uint8_t kHasId = 0x40;

}  // namespace

Blob EncodeRecord(const Header& header, std::initializer_list<std::string_view> body) {
  char front[1 + 3 * sizeof(Varint)];
  char* end = front + 1;
  auto tag = static_cast<uint8_t>(header.type);
  const auto add = [&](uint8_t flag, uint64_t value) {
    if (value == 0) return;
    tag |= flag;
    end = std::ranges::copy(Varint(value).view(), end).out;
  };
  add(kHasDeadline, header.deadline);
  add(kHasFieldDeadline, header.field_deadline);
  add(kHasId, header.id);
  front[0] = static_cast<char>(tag);

  size_t size = end - front;
  for (const std::string_view part : body) size += part.size();
  return Blob::Build(size, [&](char* out) {
    out = std::copy(front, end, out);
    for (const std::string_view part : body) out = std::copy(part.begin(), part.end(), out);
  });
}

Record DecodeRecord(std::string_view bytes) {
  ByteReader reader(bytes);
  const uint8_t tag = reader.TakeByte();
  Header header{.type = static_cast<Type>(tag & kTypeBits)};
  if (header.type > Type::kStream) RaiseDamaged("a key has an unknown type");
  if ((tag & kHasDeadline) != 0) header.deadline = static_cast<Millis>(reader.TakeVarint());
  if ((tag & kHasFieldDeadline) != 0) {
    header.field_deadline = static_cast<Millis>(reader.TakeVarint());
  }
  if ((tag & kHasId) != 0) header.id = reader.TakeVarint();
  return {header, reader.rest()};
}

std::optional<Header> HeaderOf(std::string_view record) {
  try {
    return DecodeRecord(record).header;
  } catch (const Fault&) {
    return std::nullopt;
  }
}

std::string ExpiryEntry::Encode() const {
  std::string suffix;
  suffix.reserve(Big64::kSize + 1 + key.size());
  AppendBig64(suffix, when);
  suffix += static_cast<char>(due);
  return suffix += key;
}

ExpiryEntry ExpiryEntry::Decode(std::string_view suffix) {
  ByteReader reader(suffix);
  const auto when = static_cast<Millis>(reader.TakeBig64());
  const auto due = static_cast<Due>(reader.TakeByte());
  return {when, due, reader.rest()};
}

}  // namespace scoria::store
