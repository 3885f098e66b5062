#include "resp/request_parser.h"

#include <limits>
#include <utility>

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
  if (popped_ > buffered()) {
    buffer_.erase(0, popped_);
    for (Parsed& command : absl::MakeSpan(parsed_).subspan(next_)) {
      command.start -= popped_;
      command.end -= popped_;
    }
    at_ -= popped_;
    start_ -= std::exchange(popped_, 0);
  }
  buffer_ += bytes;
}

std::string_view RequestParser::Word(size_t start, size_t extent) const {
  return {buffer_.data() + start + extents_[extent].offset, extents_[extent].size};
}

void RequestParser::ParseRun() {
  size_t first_extent = 0;
  const size_t run = limits_.parse_ahead ? kMaxRun : 1;
  while (parsed_.size() < run && error_.ok() && start_ < buffer_.size() &&
         (buffer_[start_] == '*' ? ParseArray() : ParseInline())) {
    if (extents_.size() > first_extent)
      parsed_.push_back({start_, at_, first_extent, extents_.size()});
    if (parsed_.empty()) popped_ = at_;
    first_extent = extents_.size();
    start_ = at_;
    words_left_ = -1;
  }
}

bool RequestParser::Next() {
  if (parsed_.empty()) ParseRun();
  if (parsed_.empty()) return false;
  const Parsed& command = parsed_[next_];
  words_.clear();
  for (size_t at = command.first_extent; at < command.extents_end; ++at) {
    words_.push_back(Word(command.start, at));
  }
  return true;
}

absl::Span<const Glimpse> RequestParser::Ahead() {
  ahead_.clear();
  for (const Parsed& command : absl::MakeSpan(parsed_).subspan(next_)) {
    const auto word = [&](size_t at) { return Word(command.start, command.first_extent + at); };
    const size_t words = command.extents_end - command.first_extent;
    if (words == 2) ahead_.push_back({word(0), word(1), {}, {}});
    if (words > 2) ahead_.push_back({word(0), word(1), word(2), word(words - 1)});
  }
  return ahead_;
}

void RequestParser::Pop() {
  popped_ = parsed_[next_].end;
  words_.clear();
  if (++next_ < parsed_.size()) return;
  extents_.erase(extents_.begin(), extents_.begin() + parsed_.back().extents_end);
  parsed_.clear();
  next_ = 0;
  popped_ = start_;
  if (extents_.capacity() > kMaxKeptWords) {
    extents_.shrink_to_fit();
    words_.shrink_to_fit();
  }
  if (start_ == buffer_.size()) {
    popped_ = start_ = at_ = 0;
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
    if (count == kNotANumber) return Fail("invalid multibulk length");
    if (count > limits_.words) return Fail(Cat(limits_.excess, " multibulk length"));
    words_left_ = std::max<int64_t>(count, 0);
  }
  for (; words_left_ > 0; --words_left_) {
    if (word_size_ < 0) {
      if (at_ == buffer_.size()) return false;
      if (buffer_[at_] != '$') return Fail(Cat("expected '$', got '", buffer_.substr(at_, 1), "'"));
      if (!TakeLength(word_size_, "bulk")) return false;
      if (word_size_ < 0 || word_size_ == kNotANumber) return Fail("invalid bulk length");
      if (word_size_ > limits_.word_bytes) return Fail(Cat(limits_.excess, " bulk length"));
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
  const auto words = SplitInlineCommand(std::string_view(buffer_).substr(start_, end - start_));
  if (!words) return Fail("unbalanced quotes in request");
  // No word is longer than its spelling, so the words fit where the line was.
  uint32_t offset = 0;
  for (const std::string& word : *words) {
    word.copy(&buffer_[start_ + offset], word.size());
    extents_.push_back({offset, static_cast<uint32_t>(word.size())});
    offset += extents_.back().size;
  }
  return true;
}

}  // namespace scoria::resp
