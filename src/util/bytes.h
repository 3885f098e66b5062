#pragma once

#include <endian.h>

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "util/status.h"

// The integer and string encodings of stored rows.
namespace scoria {

// A big-endian integer, so that byte order is numeric order.
class Big64 {
 public:
  static constexpr size_t kSize = 8;
  explicit Big64(uint64_t value) {
    value = htobe64(value);
    std::memcpy(bytes_, &value, kSize);
  }
  std::string_view view() const { return {bytes_, kSize}; }

 private:
  char bytes_[kSize];
};

inline uint64_t LoadBig64(const char* bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes, sizeof value);
  return be64toh(value);
}

// Of up to eight bytes.
inline uint64_t LoadLittle(std::string_view bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes.data(), bytes.size());
  return le64toh(value);
}

// Writes an integer in 7-bit groups, lowest first, as in protobuf. Returns its size, at most ten.
inline uint8_t PutVarint(uint64_t value, char* out) {
  uint8_t size = 0;
  for (; value >= 0x80; value >>= 7) out[size++] = static_cast<char>(value | 0x80);
  out[size++] = static_cast<char>(value);
  return size;
}

class Varint {
 public:
  explicit Varint(uint64_t value) : size_(PutVarint(value, bytes_)) {}
  std::string_view view() const { return {bytes_, size_}; }

 private:
  char bytes_[10];
  uint8_t size_;
};

inline void AppendBig64(std::string& out, uint64_t value) { out += Big64(value).view(); }

inline void AppendVarint(std::string& out, uint64_t value) {
  if (value < 0x80) {
    out += static_cast<char>(value);
  } else {
    out += Varint(value).view();
  }
}

// Appends a varint length, then the bytes.
inline void AppendSized(std::string& out, std::string_view bytes) {
  AppendVarint(out, bytes.size());
  out += bytes;
}

// Reads what the functions above wrote. Running off the end raises a DataLoss Fault.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view Take(uint64_t size) {
    if (size > rest_.size()) RaiseDamaged("a row is cut short");
    const std::string_view taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  uint8_t TakeByte() { return static_cast<uint8_t>(Take(1)[0]); }
  uint64_t TakeBig64() { return LoadBig64(Take(Big64::kSize).data()); }
  uint64_t TakeVarint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t byte = TakeByte();
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
    RaiseDamaged("a number is too long");
  }
  std::string_view TakeSized() { return Take(TakeVarint()); }

 private:
  std::string_view rest_;
};

}  // namespace scoria
