#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "util/file.h"

namespace scoria::resp {

// The message, after the code ERR unless it starts with one of Redis's other codes.
std::string ErrorText(const absl::Status& status);

// Encodes replies in RESP2 or RESP3, and hands the bytes out again in pieces. With a spool
// directory its memory is bounded: what exceeds a few megabytes waits in a nameless file, so a slow
// reader holds no lock, snapshot or thread. Writing raises a Fault if that file cannot be written,
// or would be too large.
class Reply {
 public:
  // A place between two replies, or between two items of one.
  using Mark = uint64_t;

  explicit Reply(const std::filesystem::path* spool_directory = nullptr)
      : spool_directory_(spool_directory) {}

  int protocol() const { return protocol_; }
  bool resp3() const { return protocol_ == 3; }
  void set_protocol(int protocol) { protocol_ = protocol; }

  void Ok() { Raw("+OK\r\n"); }
  // Line breaks in `text` become spaces, here and in errors.
  void Status(std::string_view text) { Line('+', text); }
  void Error(const absl::Status& status);
  // `text` starts with its code.
  void RawError(std::string_view text) { Line('-', text); }
  void Integer(int64_t value) { Header(':', value); }
  void Count(uint64_t value) { Integer(static_cast<int64_t>(value)); }
  void Bulk(std::string_view bytes);
  template <class Bytes>
  void BulkOrNull(const std::optional<Bytes>& bytes) {
    bytes ? Bulk(*bytes) : Null();
  }
  void Null() { Raw(resp3() ? "_\r\n" : "$-1\r\n"); }
  void NullArray() { Raw(resp3() ? "_\r\n" : "*-1\r\n"); }
  // In RESP2 these are a bulk string, an integer and a bulk string.
  void Double(double value);
  void Boolean(bool value);
  void Verbatim(std::string_view text);
  // Bytes that are RESP already.
  void Raw(std::string_view encoded) {
    MakeRoom();
    buffer_ += encoded;
  }

  // The items follow. In RESP2 all four are arrays, a map being one of twice the size.
  void Array(uint64_t items) { Header('*', static_cast<int64_t>(items)); }
  void Set(uint64_t items) { Header(resp3() ? '~' : '*', static_cast<int64_t>(items)); }
  void Push(uint64_t items) { Header(resp3() ? '>' : '*', static_cast<int64_t>(items)); }
  void Map(uint64_t pairs) {
    Header(resp3() ? '%' : '*', static_cast<int64_t>(resp3() ? pairs : 2 * pairs));
  }
  template <class Range>
  void BulkArray(const Range& items) {
    Array(std::size(items));
    for (const auto& item : items) Bulk(item);
  }

  // For a size that is known only afterwards: take a mark, write the items, then close it. Marks
  // taken after `start` are no longer valid.
  Mark mark() const { return spooled_ + buffer_.size(); }
  void CloseArray(Mark start, uint64_t items) { Insert(start, '*', items); }
  void CloseSet(Mark start, uint64_t items) { Insert(start, resp3() ? '~' : '*', items); }
  void CloseMap(Mark start, uint64_t pairs) {
    Insert(start, resp3() ? '%' : '*', resp3() ? pairs : 2 * pairs);
  }
  // Takes back everything after `start`.
  void Truncate(Mark start);
  // Replaces one whole reply with an error. Returns false if some of it is in the spool.
  bool ReplaceWithError(Mark start, Mark end, const absl::Status& status);

  bool empty() const { return mark() == 0; }
  // Everything written, if there is no spool directory.
  std::string_view bytes() const { return buffer_; }
  // The next bytes to send, valid until the next call; empty at the end, when the Reply is empty
  // again. Nothing may be written in between.
  absl::StatusOr<std::string_view> NextPiece();
  // Exchanges what is written, but not the protocol.
  void SwapContents(Reply& other);

 private:
  // A single value of any size stays in memory: it is there already.
  static constexpr size_t kMaxBuffered = size_t{2} << 20;

  void MakeRoom() {
    if (buffer_.size() > kMaxBuffered && spool_directory_ != nullptr) Spool();
  }
  void Spool();
  void Header(char kind, int64_t number);
  void Line(char kind, std::string_view text);
  void Insert(Mark start, char kind, uint64_t number);

  const std::filesystem::path* spool_directory_;
  int protocol_ = 2;
  std::string buffer_;  // follows the spool
  File spool_;
  uint64_t spooled_ = 0;
  // Sizes that belong in front of bytes that were already in the spool.
  std::map<Mark, std::string> insertions_;
  uint64_t handed_out_ = 0;
  std::string piece_;
};

}  // namespace scoria::resp
