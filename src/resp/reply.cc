#include "resp/reply.h"

#include <algorithm>
#include <charconv>

#include "util/numbers.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::resp {
namespace {

constexpr size_t kPieceBytes = size_t{256} << 10;
constexpr uint64_t kMaxSpooledBytes = uint64_t{8} << 30;
// What an idle connection may keep allocated.
constexpr size_t kMaxKeptBytes = size_t{64} << 10;

constexpr std::string_view kErrorCodes[] = {
    "BUSY",    "BUSYGROUP", "BUSYKEY",   "DENIED",     "EXECABORT", "INVALIDOBJ",
    "MISCONF", "NOAUTH",    "NOGROUP",   "NOPERM",     "NOPROTO",   "NOSCRIPT",
    "NOTBUSY", "READONLY",  "UNBLOCKED", "UNKILLABLE", "WRONGPASS", "WRONGTYPE"};

class HeaderText {
 public:
  HeaderText(char kind, int64_t number) {
    text_[0] = kind;
    char* end = std::to_chars(text_ + 1, std::end(text_) - 2, number).ptr;
    *end++ = '\r';
    *end++ = '\n';
    size_ = end - text_;
  }
  std::string_view view() const { return {text_, size_}; }

 private:
  char text_[24];
  size_t size_;
};

}  // namespace

std::string ErrorText(const absl::Status& status) {
  const std::string_view message = MessageOf(status);
  const std::string_view first_word = message.substr(0, message.find(' '));
  const bool has_code = std::ranges::find(kErrorCodes, first_word) != std::end(kErrorCodes);
  return has_code ? std::string(message) : Cat("ERR ", message);
}

void Reply::Header(char kind, int64_t number) { Raw(HeaderText(kind, number).view()); }

void Reply::Line(char kind, std::string_view text) {
  MakeRoom();
  buffer_ += kind;
  std::ranges::transform(text, std::back_inserter(buffer_),
                         [](char c) { return c == '\r' || c == '\n' ? ' ' : c; });
  buffer_ += "\r\n";
}

void Reply::Error(const absl::Status& status) {
  // An error may report that the spool is full, so it never goes there itself.
  const auto* const directory = std::exchange(spool_directory_, nullptr);
  RawError(ErrorText(status));
  spool_directory_ = directory;
}

void Reply::Bulk(std::string_view bytes) {
  Header('$', static_cast<int64_t>(bytes.size()));
  if (bytes.size() > kMaxKeptBytes) buffer_.reserve(buffer_.size() + bytes.size() + 2);
  buffer_ += bytes;
  buffer_ += '\r';
  buffer_ += '\n';
}

void Reply::Double(double value) {
  const NumberText text(value);
  resp3() ? Line(',', text.view()) : Bulk(text.view());
}

void Reply::Boolean(bool value) { resp3() ? Raw(value ? "#t\r\n" : "#f\r\n") : Integer(value); }

void Reply::Verbatim(std::string_view text) {
  resp3() ? Raw(Cat("=", text.size() + 4, "\r\ntxt:", text, "\r\n")) : Bulk(text);
}

void Reply::Insert(Mark start, char kind, uint64_t number) {
  const HeaderText header(kind, static_cast<int64_t>(number));
  if (start >= spooled_) {
    buffer_.insert(start - spooled_, header.view());
  } else {
    insertions_[start].insert(0, header.view());
  }
}

void Reply::Truncate(Mark start) {
  insertions_.erase(insertions_.lower_bound(start), insertions_.end());
  spooled_ = std::min(spooled_, start);
  buffer_.resize(start - spooled_);
}

bool Reply::ReplaceWithError(Mark start, Mark end, const absl::Status& status) {
  if (start < spooled_) return false;
  Reply error;
  error.Error(status);
  buffer_.replace(start - spooled_, end - start, error.bytes());
  return true;
}

void Reply::Spool() {
  if (mark() > kMaxSpooledBytes) {
    Raise(absl::ResourceExhaustedError(
        Cat("a reply may have at most ", kMaxSpooledBytes >> 30, " GB; ask for it in parts")));
  }
  // The database needs that disk too. If its space cannot be read, the write below says why.
  std::error_code ignored;
  if (mark() > std::filesystem::space(*spool_directory_, ignored).available) {
    Raise(absl::ResourceExhaustedError(
        "a reply may take at most half of the free disk space; ask for it in parts"));
  }
  if (!spool_) spool_ = ValueOrRaise(File::Temporary(*spool_directory_));
  RaiseIfError(spool_.WriteAt(spooled_, buffer_));
  spooled_ += buffer_.size();
  buffer_.clear();
}

absl::StatusOr<std::string_view> Reply::NextPiece() {
  if (handed_out_ < spooled_) {
    auto next = insertions_.begin();
    if (next != insertions_.end() && next->first == handed_out_) {
      piece_ = std::move(insertions_.extract(next).mapped());
      return piece_;
    }
    const uint64_t end = next != insertions_.end() ? next->first : spooled_;
    SCORIA_ASSIGN_OR_RETURN(piece_,
                            spool_.ReadAt(handed_out_, std::min(end - handed_out_, kPieceBytes)));
    if (piece_.empty()) return absl::DataLossError("a spooled reply is cut short");
    handed_out_ += piece_.size();
    return piece_;
  }
  if (handed_out_ < mark()) {
    handed_out_ = mark();
    return buffer_;
  }
  if (spool_) {
    spool_ = File();
    std::string().swap(piece_);
  }
  spooled_ = handed_out_ = 0;
  buffer_.clear();
  if (buffer_.capacity() > kMaxKeptBytes) buffer_.shrink_to_fit();
  return std::string_view();
}

void Reply::SwapContents(Reply& other) {
  buffer_.swap(other.buffer_);
  if (spool_ || other.spool_) {
    std::swap(spool_, other.spool_);
    std::swap(spooled_, other.spooled_);
    insertions_.swap(other.insertions_);
  }
}

}  // namespace scoria::resp
