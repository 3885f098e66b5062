#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

// Buffered bytes in and out, with the running CRC-64 that RDB needs.
namespace scoria::dump {

static_assert(std::endian::native == std::endian::little);

// Redis's CRC-64 of `bytes`, continuing from `crc`.
uint64_t Crc64(std::string_view bytes, uint64_t crc = 0);

// Untrusted bytes. Running off the end is BadInput. Memory follows the bytes that have arrived,
// never the length that was asked for. A view is valid until the next call, or, if the bytes were
// given whole, for as long as they are.
class Input {
 public:
  // Fills the front of a buffer and returns how much, zero at the end. May raise.
  using Source = std::function<size_t(char* buffer, size_t size)>;

  // The longest run of bytes that may be asked for, and the longest line.
  static constexpr uint64_t kMaxRun = uint64_t{1} << 30;
  static constexpr const char* kCutShort = "the file is cut short";

  // `overrun` is the cause to give for running off the end.
  Input(std::string_view bytes, const char* overrun);
  // A known `size` lets a false length be refused without reading on.
  Input(Source source, std::optional<uint64_t> size);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  // How many bytes have been taken.
  uint64_t offset() const { return dropped_ + at_; }
  // Of all that has been taken.
  uint64_t Crc();

  bool AtEnd() { return Peek(1).empty(); }
  // Fewer than `size` bytes only at the end.
  std::string_view Peek(size_t size) {
    if (size > window_.size() - at_) Fill(size);
    return window_.substr(at_, size);
  }
  std::string_view Take(uint64_t size) {
    if (size > window_.size() - at_) Require(size);
    at_ += size;
    return {window_.data() + at_ - size, size};
  }
  uint8_t TakeByte() { return static_cast<uint8_t>(Take(1)[0]); }
  template <class Number>
  Number TakeLittle() {
    Number number;
    std::memcpy(&number, Take(sizeof number).data(), sizeof number);
    return number;
  }
  // Through the next line feed, or to the end if there is none.
  std::string_view TakeLine();

 private:
  void Fill(size_t size);
  void Require(uint64_t size);

  const Source source_;
  const std::optional<uint64_t> size_;
  const char* const overrun_ = kCutShort;
  std::string buffer_;
  std::string_view window_;
  size_t at_ = 0;
  uint64_t dropped_ = 0;  // bytes before the window
  bool ended_ = false;
  uint64_t crc_ = 0;
  size_t crc_at_ = 0;
};

template <class Number>
void AppendLittle(std::string& out, Number number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

class Output {
 public:
  // Takes the next bytes. May raise.
  using Target = std::function<void(std::string_view)>;

  explicit Output(Target target) : target_(std::move(target)) {}
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  void Write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > kBufferBytes) return WriteThrough(bytes);
    buffer_ += bytes;
  }
  void WriteByte(uint8_t byte) { WriteLittle(byte); }
  template <class Number>
  void WriteLittle(Number number) {
    Write({reinterpret_cast<const char*>(&number), sizeof number});
  }
  // Due at the end.
  void Flush() { WriteThrough({}); }
  // Of all that has been written.
  uint64_t Crc() const { return Crc64(buffer_, crc_); }

 private:
  static constexpr size_t kBufferBytes = size_t{256} << 10;

  void WriteThrough(std::string_view bytes);

  const Target target_;
  std::string buffer_;
  uint64_t crc_ = 0;
};

}  // namespace scoria::dump
