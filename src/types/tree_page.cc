#include "types/tree_page.h"

namespace scoria::tree {
namespace {

// Takes the entries below `key` off the front of `rest`, and returns how many they were.
uint64_t SkipBelow(std::string_view& rest, std::string_view key) {
  uint64_t skipped = 0;
  for (ByteReader reader(rest); !reader.done() && Less(reader.TakeSized(), key); ++skipped) {
    rest = reader.rest();
  }
  return skipped;
}

std::string_view Skip(std::string_view entries, uint64_t count) {
  ByteReader reader(entries);
  for (; count > 0; --count) reader.TakeSized();
  return reader.rest();
}

// What precedes `tail` in `whole`.
std::string_view Before(std::string_view tail, std::string_view whole) {
  return whole.substr(0, whole.size() - tail.size());
}

char* Copy(std::string_view bytes, char* out) { return std::ranges::copy(bytes, out).out; }

}  // namespace

uint64_t Leaf::Count() const {
  uint64_t count = 0;
  for (ByteReader reader(bytes_); !reader.done(); reader.TakeSized()) ++count;
  return count;
}

uint64_t Leaf::CountBelow(std::string_view key) const {
  std::string_view rest = bytes_;
  return SkipBelow(rest, key);
}

Blob Leaf::With(absl::Span<const std::string_view> entries) const {
  size_t size = bytes_.size();
  for (const std::string_view entry : entries) {
    size += Varint(entry.size()).view().size() + entry.size();
  }
  return Blob::Build(size, [&](char* out) {
    std::string_view rest = bytes_;
    for (const std::string_view entry : entries) {
      const std::string_view from = rest;
      SkipBelow(rest, entry);
      out = Copy(Before(rest, from), out);
      out = Copy(Varint(entry.size()).view(), out);
      out = Copy(entry, out);
    }
    Copy(rest, out);
  });
}

Blob Leaf::Without(std::string_view entry) const {
  std::string_view rest = bytes_;
  SkipBelow(rest, entry);
  ByteReader after(rest);
  if (after.done() || after.TakeSized() != entry) RaiseDamaged("an index lacks an entry");
  return Blob::Join({Before(rest, bytes_), after.rest()});
}

Blob Leaf::WithoutRanks(uint64_t first, uint64_t count) const {
  const std::string_view rest = Skip(bytes_, first);
  return Blob::Join({Before(rest, bytes_), Skip(rest, count)});
}

// The first separator is empty, so it ends where the slots do.
Inner::Inner(std::string_view bytes) : bytes_(bytes) {
  if (bytes.size() >= kSlotBytes) size_ = Load(0, kSeparatorEndField) / kSlotBytes;
  if (size_ == 0 || size_ * kSlotBytes > bytes.size()) RaiseDamaged("an index page is cut short");
}

void Inner::Store(char* page, size_t index, Field field, uint64_t value) {
  value = htole64(value);
  std::memcpy(page + index * kSlotBytes + field.offset, &value, field.bytes);
}

Blob Inner::Encode(absl::Span<const Child> children) {
  size_t size = children.size() * kSlotBytes;
  for (size_t index = 1; index < children.size(); ++index) size += children[index].separator.size();
  return Blob::Build(size, [&](char* page) {
    char* end = page + children.size() * kSlotBytes;
    for (size_t index = 0; index < children.size(); ++index) {
      if (index > 0) end = Copy(children[index].separator, end);
      Store(page, index, kPageField, children[index].page);
      Store(page, index, kCountField, children[index].count);
      Store(page, index, kSeparatorEndField, end - page);
    }
  });
}

Children Inner::Decode() const {
  Children children;
  for (size_t index = 0; index < size_; ++index) {
    children.push_back({separator(index), page(index), count(index)});
  }
  return children;
}

std::string_view Inner::separator(size_t index) const {
  if (index == 0) return {};
  const size_t start = Load(index - 1, kSeparatorEndField);
  const size_t end = Load(index, kSeparatorEndField);
  if (start > end || end > bytes_.size()) RaiseDamaged("a separator lies outside its page");
  return {bytes_.data() + start, end - start};
}

uint64_t Inner::CountBefore(size_t index) const {
  uint64_t total = 0;
  for (size_t before = 0; before < index; ++before) total += count(before);
  return total;
}

size_t Inner::IndexOf(std::string_view key) const {
  size_t low = 0;
  for (size_t high = size_; high - low > 1;) {
    const size_t middle = (low + high) / 2;
    (Less(key, separator(middle)) ? high : low) = middle;
  }
  return low;
}

size_t Inner::Descend(uint64_t& rank) const {
  for (size_t index = 0; index < size_; ++index) {
    if (rank < count(index)) return index;
    rank -= count(index);
  }
  RaiseDamaged("an index page holds less than its parent says");
}

Blob Inner::WithCount(size_t index, uint64_t count) const {
  return Blob::Build(bytes_.size(), [&](char* page) {
    Copy(bytes_, page);
    Store(page, index, kCountField, count);
  });
}

}  // namespace scoria::tree
