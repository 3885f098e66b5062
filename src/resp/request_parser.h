#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"

namespace scoria::resp {

// Some words of a command that has arguments. `next` and `last` are empty if it has only one.
struct Glimpse {
  std::string_view name;
  std::string_view key;  // the first argument, which mostly is one
  std::string_view next;
  std::string_view last;
};

// Cuts a client's bytes into commands: RESP arrays of bulk strings, or inline lines. A declared
// length allocates nothing; memory follows the bytes that have arrived.
class RequestParser {
 public:
  // Commands that are parsed at a time, so that their rows can be fetched together.
  static constexpr size_t kMaxRun = 32;

  struct Limits {
    int64_t words = int64_t{1} << 24;
    int64_t word_bytes = int64_t{512} << 20;
    size_t request_bytes = size_t{1} << 30;
    size_t line_bytes = size_t{64} << 10;
    // False while a command, such as AUTH, may lift the limits for those behind it.
    bool parse_ahead = true;
    // What an error calls a length that is over its limit.
    std::string_view excess = "invalid";
  };

  void set_limits(const Limits& limits) { limits_ = limits; }

  // Invalidates words(), though Next() gives the same command again.
  void Append(std::string_view bytes);
  // Whether a whole command is ready. It stays so until Pop(). After an error nothing is.
  bool Next();
  absl::Span<const std::string_view> words() const { return words_; }
  void Pop();
  // Commands are parsed in runs. Whether the ready one is the first of several.
  bool starts_run() const { return next_ == 0 && parsed_.size() > 1; }
  // The ready command and the rest of its run. Valid as long as words().
  absl::Span<const Glimpse> Ahead();

  // A protocol error, in Redis's words. The rest of the input cannot be understood.
  absl::Status error() const { return next_ < parsed_.size() ? absl::OkStatus() : error_; }
  // The bytes that have arrived and have not been popped.
  size_t buffered() const { return buffer_.size() - popped_; }

 private:
  struct Extent {
    uint32_t offset;  // from the command's start
    uint32_t size;
  };

  struct Parsed {
    size_t start;  // in the buffer
    size_t end;
    size_t first_extent;
    size_t extents_end;
  };

  void ParseRun();
  std::string_view Word(size_t start, size_t extent) const;
  bool ParseArray();
  bool ParseInline();
  // Reads the number on the line at `at_`, and moves past it. False if the line is incomplete.
  bool TakeLength(int64_t& length, std::string_view what);
  bool Fail(std::string_view cause);

  Limits limits_;
  std::string buffer_;
  size_t popped_ = 0;
  size_t start_ = 0;  // of the command being parsed
  size_t at_ = 0;
  int64_t words_left_ = -1;  // -1 before the array's header
  int64_t word_size_ = -1;   // -1 before the word's header
  std::vector<Parsed> parsed_;
  size_t next_ = 0;  // the first of them not popped
  std::vector<Extent> extents_;
  std::vector<Glimpse> ahead_;
  std::vector<std::string_view> words_;
  absl::Status error_;
};

}  // namespace scoria::resp
