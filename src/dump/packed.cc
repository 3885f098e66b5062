#include "dump/packed.h"

#include <endian.h>

#include <algorithm>
#include <cmath>

#include "absl/strings/numbers.h"
#include "dump/records.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

constexpr uint8_t kEndMark = 0xFF;
constexpr uint8_t kLongSizeMark = 254;
constexpr uint16_t kUncounted = 0xFFFF;
constexpr size_t kListpackHeaderBytes = 6;
constexpr size_t kListpackWidths[] = {2, 3, 4, 8};  // after the bytes 0xF1 to 0xF4

// How many groups of seven bits a listpack item's size needs.
int GroupsOf(uint64_t size) { return (static_cast<int>(std::bit_width(size)) + 6) / 7; }

// Redis before 8 gives these sizes one group more than they need.
bool IsDisputedSize(uint64_t size) {
  return size > 127 && size + 1 == uint64_t{1} << 7 * GroupsOf(size);
}

}  // namespace

double ParseScore(std::string_view text) {
  double score = 0;
  if (!absl::SimpleAtod(ToAbsl(text), &score) || std::isnan(score)) {
    Reject(Cat("the score ", Quoted(text.substr(0, 40)), " is not a number"));
  }
  return score;
}

int64_t PackedReader::Item::Integer() const {
  const std::optional<int64_t> number = number_ ? number_ : ParseInt64(bytes_);
  if (!number) Reject("a packed value has text where a number belongs");
  return *number;
}

double PackedReader::Item::Score() const {
  return number_ ? static_cast<double>(*number_) : ParseScore(bytes_);
}

PackedReader::PackedReader(Form form, std::string_view bytes)
    : form_(form), input_(bytes, "a packed value ends too soon") {
  if (form == Form::kZipmap) {
    input_.TakeByte();
  } else if (form == Form::kIntset) {
    width_ = input_.TakeLittle<uint32_t>();
    count_ = input_.TakeLittle<uint32_t>();
    if ((width_ != 2 && width_ != 4 && width_ != 8) ||
        *count_ * width_ != bytes.size() - input_.offset()) {
      Reject("a set of integers has the wrong size");
    }
  } else {
    if (input_.TakeLittle<uint32_t>() != bytes.size()) Reject("a packed value has the wrong size");
    if (form == Form::kZiplist) input_.TakeLittle<uint32_t>();  // where the last item is
    if (const auto count = input_.TakeLittle<uint16_t>(); count != kUncounted) count_ = count;
  }
}

bool PackedReader::AtEnd() {
  if (form_ == Form::kIntset) return taken_ == count_;
  const std::string_view ahead = input_.Peek(2);
  if (ahead.size() != 1 || static_cast<uint8_t>(ahead[0]) != kEndMark) return false;
  if (count_ && taken_ != count_) Reject("a packed value has the wrong count");
  return true;
}

PackedReader::Item PackedReader::Next() {
  ++taken_;
  switch (form_) {
    case Form::kListpack:
      return NextOfListpack();
    case Form::kZiplist:
      return NextOfZiplist();
    case Form::kZipmap:
      return NextOfZipmap();
    case Form::kIntset:
      break;
  }
  return Item(TakeSigned(width_));
}

int64_t PackedReader::TakeSigned(size_t width) {
  uint64_t bits = 0;
  std::memcpy(&bits, input_.Take(width).data(), width);
  const size_t unused = 64 - 8 * width;
  return static_cast<int64_t>(bits << unused) >> unused;
}

uint32_t PackedReader::TakeShortSize() {
  const uint8_t first = input_.TakeByte();
  if (first == kEndMark) Reject("a packed value ends too soon");
  return first < kLongSizeMark ? first : input_.TakeLittle<uint32_t>();
}

PackedReader::Item PackedReader::ListpackItem() {
  const uint8_t first = input_.TakeByte();
  if (first < 0x80) return Item(int64_t{first});
  if (first < 0xC0) return Item(input_.Take(first & 0x3F));
  if (first < 0xE0) {
    const int64_t bits = (first & 0x1F) << 8 | input_.TakeByte();
    return Item(bits < 0x1000 ? bits : bits - 0x2000);
  }
  if (first < 0xF0) return Item(input_.Take((first & 0x0F) << 8 | input_.TakeByte()));
  if (first == 0xF0) return Item(input_.Take(input_.TakeLittle<uint32_t>()));
  if (first <= 0xF4) return Item(TakeSigned(kListpackWidths[first - 0xF1]));
  Reject(Cat("a listpack item cannot start with the byte ", first));
}

PackedReader::Item PackedReader::NextOfListpack() {
  const uint64_t start = input_.offset();
  Item item = ListpackItem();
  const uint64_t size = input_.offset() - start;
  if (IsDisputedSize(size) && input_.Peek(1) == std::string_view("\0", 1)) input_.TakeByte();
  uint64_t repeated = 0;
  for (const char group : input_.Take(GroupsOf(size))) repeated = repeated << 7 | (group & 0x7F);
  if (repeated != size) Reject("a listpack item has two different sizes");
  return item;
}

PackedReader::Item PackedReader::NextOfZiplist() {
  TakeShortSize();  // of the item before
  const uint8_t first = input_.TakeByte();
  if (first < 0x40) return Item(input_.Take(first));
  if (first < 0x80) return Item(input_.Take((first & 0x3F) << 8 | input_.TakeByte()));
  if (first < 0xC0) return Item(input_.Take(be32toh(input_.TakeLittle<uint32_t>())));
  if (first >= 0xF1 && first <= 0xFD) return Item(int64_t{first - 0xF1});
  switch (first) {
    case 0xFE:
      return Item(TakeSigned(1));
    case 0xC0:
      return Item(TakeSigned(2));
    case 0xF0:
      return Item(TakeSigned(3));
    case 0xD0:
      return Item(TakeSigned(4));
    case 0xE0:
      return Item(TakeSigned(8));
    default:
      Reject(Cat("a ziplist item cannot start with the byte ", first));
  }
}

PackedReader::Item PackedReader::NextOfZipmap() {
  const uint32_t size = TakeShortSize();
  const bool is_value = taken_ % 2 == 0;
  const uint8_t unused = is_value ? input_.TakeByte() : 0;
  const Item item(input_.Take(size));
  input_.Take(unused);
  return item;
}

bool ListpackWriter::NeedsNewestReader(std::string_view bytes) {
  return IsDisputedSize(1 + sizeof(uint32_t) + bytes.size());
}

void ListpackWriter::Clear() {
  bytes_.assign(kListpackHeaderBytes, '\0');
  count_ = 0;
}

void ListpackWriter::Add(std::string_view bytes) {
  const size_t start = bytes_.size();
  if (bytes.size() < 0x40) {
    bytes_ += static_cast<char>(0x80 | bytes.size());
  } else if (bytes.size() < 0x1000) {
    AppendLittle(bytes_, htobe16(0xE000 | bytes.size()));
  } else {
    bytes_ += '\xF0';
    AppendLittle(bytes_, static_cast<uint32_t>(bytes.size()));
  }
  bytes_ += bytes;
  EndItem(start);
}

void ListpackWriter::Add(int64_t number) {
  const size_t start = bytes_.size();
  if (number >= 0 && number < 0x80) {
    bytes_ += static_cast<char>(number);
  } else {
    const size_t bits = std::bit_width(static_cast<uint64_t>(number < 0 ? ~number : number)) + 1;
    const size_t* const width = std::ranges::lower_bound(kListpackWidths, (bits + 7) / 8);
    bytes_ += static_cast<char>(0xF1 + (width - kListpackWidths));
    bytes_.append(reinterpret_cast<const char*>(&number), *width);
  }
  EndItem(start);
}

void ListpackWriter::EndItem(size_t start) {
  const uint64_t size = bytes_.size() - start;
  const int groups = GroupsOf(size);
  for (int group = groups - 1; group >= 0; --group) {
    bytes_ += static_cast<char>((size >> 7 * group & 0x7F) | (group == groups - 1 ? 0 : 0x80));
  }
  ++count_;
}

std::string_view ListpackWriter::Finish() {
  bytes_ += static_cast<char>(kEndMark);
  std::string header;
  AppendLittle(header, static_cast<uint32_t>(bytes_.size()));
  AppendLittle(header, static_cast<uint16_t>(std::min<uint64_t>(count_, kUncounted)));
  return bytes_.replace(0, header.size(), header);
}

}  // namespace scoria::dump
