#pragma once

#include <algorithm>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "util/blob.h"
#include "util/bytes.h"

// The two kinds of page of a CountedTree, searched and changed in their encoded form. A page with
// nothing in it has no bytes. docs/format/sorted-set.md describes the rest.
namespace scoria::tree {

// Byte order. Most entries differ within their first eight bytes.
inline bool Less(std::string_view a, std::string_view b) {
  if (a.size() >= Big64::kSize && b.size() >= Big64::kSize) {
    const uint64_t a_front = LoadBig64(a.data());
    const uint64_t b_front = LoadBig64(b.data());
    if (a_front != b_front) return a_front < b_front;
  }
  return a < b;
}

// Entries in ascending order, each after its length.
class Leaf {
 public:
  explicit Leaf(std::string_view bytes) : bytes_(bytes) {}

  uint64_t Count() const;
  uint64_t CountBelow(std::string_view key) const;
  // `entries` ascend, and none is here yet.
  Blob With(absl::Span<const std::string_view> entries) const;
  Blob Without(std::string_view entry) const;
  Blob WithoutRanks(uint64_t first, uint64_t count) const;

 private:
  std::string_view bytes_;
};

struct Child {
  // Above all entries of earlier children, and not above any of this one. A page does not store
  // that of its first child.
  std::string_view separator;
  uint64_t page;
  // The entries in the whole subtree.
  uint64_t count;
};
using Children = absl::InlinedVector<Child, 128>;

// One fixed-width slot for each child, then the separators. Never empty.
class Inner {
 public:
  static constexpr size_t kSlotBytes = 16;

  explicit Inner(std::string_view bytes);
  static Blob Encode(absl::Span<const Child> children);
  Children Decode() const;

  size_t size() const { return size_; }
  std::string_view separator(size_t index) const;
  uint64_t page(size_t index) const { return Load(index, kPageField); }
  uint64_t count(size_t index) const { return Load(index, kCountField); }

  // The entries under the children before `index`.
  uint64_t CountBefore(size_t index) const;
  // The child under which `key` belongs.
  size_t IndexOf(std::string_view key) const;
  // The child that holds `rank`, which becomes a rank within that child.
  size_t Descend(uint64_t& rank) const;
  Blob WithCount(size_t index, uint64_t count) const;

 private:
  // A little-endian number in a slot.
  struct Field {
    size_t offset;
    size_t bytes;
  };
  static constexpr Field kPageField{0, 6};
  static constexpr Field kCountField{6, 6};
  static constexpr Field kSeparatorEndField{12, 4};

  uint64_t Load(size_t index, Field field) const {
    // A whole word, read so that it stays inside the slot.
    const size_t start = std::min(field.offset, kSlotBytes - sizeof(uint64_t));
    uint64_t word = 0;
    std::memcpy(&word, bytes_.data() + index * kSlotBytes + start, sizeof word);
    return (le64toh(word) >> 8 * (field.offset - start)) & ((uint64_t{1} << 8 * field.bytes) - 1);
  }
  static void Store(char* page, size_t index, Field field, uint64_t value);

  std::string_view bytes_;
  size_t size_ = 0;
};

}  // namespace scoria::tree
