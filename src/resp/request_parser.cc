#include "resp/request_parser.h"

#include <limits>

#include "resp/inline_command.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria::resp {
namespace {

// What an idle connection may keep allocated.
constexpr size_t kMaxKeptBytes = size_t{64} << 10;
constexpr size_t kMaxKeptWords = 1024;
constexpr int64_t kNotANumber = std::numeric_limits<int64_t>::max();

}  // namespace

void RequestParser::Append(std::string_view bytes) {
  // Moving the rest down only when half is spent keeps a deep pipeline linear.
  if (start_ > buffered()) {
    buffer_.erase(0, start_);
    at_ -= start_;
    start_ = 0;
  }
  buffer_ += bytes;
}

bool RequestParser::Next() {
  while (!complete_) {
    if (!error_.ok() || start_ == buffer_.size()) return false;
    if (!(buffer_[start_] == '*' ? ParseArray() : ParseInline())) return false;
    complete_ = true;
    if (extents_.empty() && inline_words_.empty()) Pop();
  }
  words_.assign(inline_words_.begin(), inline_words_.end());
  for (const Extent& extent : extents_) {
    words_.emplace_back(buffer_.data() + start_ + extent.offset, extent.size);
  }
  return true;
}

void RequestParser::Pop() {
  complete_ = false;
  words_left_ = -1;
  start_ = at_;
  extents_.clear();
  inline_words_.clear();
  words_.clear();
  if (words_.capacity() > kMaxKeptWords) {
    extents_.shrink_to_fit();
    words_.shrink_to_fit();
  }
  if (start_ == buffer_.size()) {
    start_ = at_ = 0;
    buffer_.clear();
    if (buffer_.capacity() > kMaxKeptBytes) buffer_.shrink_to_fit();
  }
}

bool RequestParser::Fail(std::string_view cause) {
  error_ = absl::InvalidArgumentError(Cat("Protocol error: ", cause));
  return false;
}

bool RequestParser::TakeLength(int64_t& length, std::string_view what) {
  const std::string_view line = std::string_view(buffer_).substr(at_ + 1, limits_.line_bytes);
  // Lengths have a few digits, for which a loop beats memchr.
  size_t end = 0;
  while (end < line.size() && line[end] != '\r') ++end;
  if (end + 1 >= line.size()) {
    return line.size() < limits_.line_bytes ? false : Fail(Cat("too big ", what, " count string"));
  }
  length = ParseInt64(line.substr(0, end)).value_or(kNotANumber);
  at_ += end + 3;
  return true;
}

bool RequestParser::ParseArray() {
  if (words_left_ < 0) {
    int64_t count = 0;
    if (!TakeLength(count, "mbulk")) return false;
    if (count > limits_.words) return Fail("invalid multibulk length");
    words_left_ = std::max<int64_t>(count, 0);
  }
  for (; words_left_ > 0; --words_left_) {
    if (word_size_ < 0) {
      if (at_ == buffer_.size()) return false;
      if (buffer_[at_] != '$') return Fail(Cat("expected '$', got '", buffer_.substr(at_, 1), "'"));
      if (!TakeLength(word_size_, "bulk")) return false;
      if (word_size_ < 0 || word_size_ > limits_.word_bytes) return Fail("invalid bulk length");
      if (at_ - start_ + word_size_ > limits_.request_bytes) return Fail("too big request");
    }
    const auto size = static_cast<size_t>(word_size_);
    if (buffer_.size() - at_ < size + 2) return false;
    extents_.push_back({static_cast<uint32_t>(at_ - start_), static_cast<uint32_t>(size)});
    at_ += size + 2;
    word_size_ = -1;
  }
  return true;
}

bool RequestParser::ParseInline() {
  const size_t end = buffer_.find('\n', at_);
  at_ = end == std::string::npos ? buffer_.size() : end + 1;
  if (at_ - start_ > limits_.line_bytes) return Fail("too big inline request");
  if (end == std::string::npos) return false;
  auto words = SplitInlineCommand(std::string_view(buffer_).substr(start_, end - start_));
  if (!words) return Fail("unbalanced quotes in request");
  inline_words_ = *std::move(words);
  return true;
}

}  // namespace scoria::resp
