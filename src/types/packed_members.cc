#include "types/packed_members.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria {
namespace {

constexpr size_t kMaxBytes = 4096;
constexpr uint64_t kMaxMembers = 128;
// Up to here Redis lists a set of integers in order.
constexpr uint64_t kMaxIntegers = 512;

// The first byte of a set.
constexpr std::string_view kInsertionOrder = "i";
constexpr std::string_view kNumericOrder = "n";

}  // namespace

bool IntegerTextLess(std::string_view a, std::string_view b) {
  const bool negative = a.starts_with('-');
  if (negative != b.starts_with('-')) return negative;
  if (negative) std::swap(a, b);
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

PackedMembers::PackedMembers(store::Type type, Blob record, std::string_view body)
    : has_values_(type == store::Type::kHash),
      record_(std::move(record)),
      stored_(body.empty() && !has_values_ ? kNumericOrder : body) {}

bool PackedMembers::numeric() const { return !has_values_ && bytes()[0] == kNumericOrder[0]; }

uint64_t PackedMembers::size() const {
  if (!size_) {
    uint64_t count = 0;
    for (ByteReader reader(items()); !reader.done(); ++count) Take(reader);
    size_ = count;
  }
  return *size_;
}

bool PackedMembers::overfull() const {
  if (bytes().size() > kMaxBytes) return true;
  // Every member takes a byte, so a short body need not be counted.
  const uint64_t limit = numeric() ? kMaxIntegers : kMaxMembers;
  return items().size() > limit && size() > limit;
}

bool PackedMembers::CouldHold(const Member& member) {
  return member.name.size() + member.value.size() <= kMaxBytes;
}

inline Member PackedMembers::Take(ByteReader& reader) const {
  Member member{reader.TakeSized()};
  if (has_values_) {
    member.deadline = static_cast<store::Millis>(reader.TakeVarint());
    member.value = reader.TakeSized();
  }
  return member;
}

PackedMembers::Place PackedMembers::Locate(std::string_view name) const {
  const size_t end = bytes().size();
  const bool ordered = numeric();
  uint64_t count = 0;
  for (ByteReader reader(items()); !reader.done(); ++count) {
    const size_t left = reader.rest().size();
    const Member member = Take(reader);
    // Names tend to differ at their ends, and this test spares most calls of memcmp.
    if (member.name.size() == name.size() && (name.empty() || member.name.back() == name.back()) &&
        member.name == name) {
      return {end - left, left - reader.rest().size(), member};
    }
    if (ordered && IntegerTextLess(name, member.name)) return {end - left};
  }
  size_ = count;
  return {end};
}

void PackedMembers::ForEach(MemberVisitor visit) const {
  for (ByteReader reader(items()); !reader.done() && visit(Take(reader));) {
  }
}

std::string& PackedMembers::Mutable(size_t growth) {
  if (!std::exchange(copied_, true)) {
    copy_.reserve(stored_.size() + growth);
    copy_ = stored_;
  }
  return copy_;
}

bool PackedMembers::Put(const Member& member) {
  if (numeric() && !ParseInt64(member.name)) {
    Mutable(sizeof(Varint) + member.name.size())[0] = kInsertionOrder[0];
  }
  const Place place = Locate(member.name);
  if (place.member && !has_values_) return false;

  // Encoded apart, since `member` may point into the body.
  std::string item;
  AppendSized(item, member.name);
  if (has_values_) {
    AppendVarint(item, member.deadline);
    AppendSized(item, member.value);
  }
  Mutable(item.size()).replace(place.offset, place.length, item);
  if (!place.member && size_) ++*size_;
  return !place.member;
}

bool PackedMembers::Erase(std::string_view name) {
  const Place place = Locate(name);
  if (!place.member) return false;
  Mutable(0).erase(place.offset, place.length);
  if (size_) --*size_;
  return true;
}

absl::Status PackedMembers::Verify() const {
  if (!has_values_ && !numeric() && !bytes().starts_with(kInsertionOrder)) {
    return absl::DataLossError("a packed set has an unknown order");
  }
  if (overfull()) return absl::DataLossError("a packed value is too large");
  absl::flat_hash_set<std::string_view> seen;
  std::string_view previous;
  for (ByteReader reader(items()); !reader.done();) {
    const std::string_view name = Take(reader).name;
    if (numeric() && !(ParseInt64(name) && (seen.empty() || IntegerTextLess(previous, name)))) {
      return absl::DataLossError(Cat("member ", Quoted(name), " is out of numeric order"));
    }
    if (!seen.insert(name).second) {
      return absl::DataLossError(Cat("member ", Quoted(name), " is there twice"));
    }
    previous = name;
  }
  return absl::OkStatus();
}

}  // namespace scoria
