#include "dump/bytes_io.h"

#include <isa-l/crc64.h>

#include <algorithm>

#include "dump/records.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

constexpr size_t kReadBytes = size_t{256} << 10;

}  // namespace

// ISA-L inverts the value on the way in and out; Redis does not.
uint64_t Crc64(std::string_view bytes, uint64_t crc) {
  return ~crc64_jones_refl(~crc, reinterpret_cast<const unsigned char*>(bytes.data()),
                           bytes.size());
}

Input::Input(std::string_view bytes, const char* overrun)
    : size_(bytes.size()), overrun_(overrun), window_(bytes), ended_(true) {}

Input::Input(Source source, std::optional<uint64_t> size)
    : source_(std::move(source)), size_(size) {}

uint64_t Input::Crc() {
  crc_ = Crc64(window_.substr(crc_at_, at_ - crc_at_), crc_);
  crc_at_ = at_;
  return crc_;
}

void Input::Fill(size_t size) {
  if (ended_) return;
  Crc();
  size_t filled = window_.size() - at_;
  if (at_ != 0) std::memmove(buffer_.data(), buffer_.data() + at_, filled);
  dropped_ += at_;
  at_ = crc_at_ = 0;
  while (filled < size && !ended_) {
    if (filled == buffer_.size()) {
      // A file of known size has shown that it holds this much; a pipe has to send it.
      buffer_.resize(std::max(kReadBytes, size_ ? size : std::min(size, 2 * filled)));
    }
    const size_t got = source_(buffer_.data() + filled, buffer_.size() - filled);
    ended_ = got == 0;
    filled += got;
  }
  window_ = {buffer_.data(), filled};
}

void Input::Require(uint64_t size) {
  if (size_ && size > *size_ - std::min(*size_, offset())) Reject(overrun_);
  if (size > kMaxRun) Reject(Cat("a length of ", size, " bytes is over the limit of 1 GB"));
  if (Peek(size).size() < size) Reject(overrun_);
}

std::string_view Input::TakeLine() {
  for (size_t searched = 0;;) {
    const std::string_view ahead = window_.substr(at_);
    const size_t end = ahead.find('\n', searched);
    if (end != std::string_view::npos) return Take(end + 1);
    if (ended_) return Take(ahead.size());
    if (ahead.size() > kMaxRun) Reject("a line is over the limit of 1 GB");
    searched = ahead.size();
    Fill(2 * searched + 1);
  }
}

void Output::WriteThrough(std::string_view bytes) {
  for (const std::string_view part : {std::string_view(buffer_), bytes}) {
    crc_ = Crc64(part, crc_);
    if (!part.empty()) target_(part);
  }
  buffer_.clear();
}

}  // namespace scoria::dump
