#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "store/record.h"

namespace scoria {

// A field of a hash, or a member of a set, which has only a name.
struct Member {
  std::string_view name;
  std::string_view value = {};
  store::Millis deadline = 0;
};

// Returns false to stop.
using MemberVisitor = absl::FunctionRef<bool(const Member&)>;

// Whether one canonically spelled integer is less than another.
bool IntegerTextLess(std::string_view a, std::string_view b);

// The body of a small hash or set. Members are in order of insertion, except that a set is in
// numeric order for as long as it has only ever held integers. Views last until the next change.
class PackedMembers {
 public:
  // `body` is empty or points into `record`.
  explicit PackedMembers(store::Type type, Blob record = {}, std::string_view body = {});

  std::string_view bytes() const { return copied_ ? std::string_view(copy_) : stored_; }
  bool empty() const { return items().empty(); }
  uint64_t size() const;
  bool numeric() const;
  // Whether it has outgrown this form.
  bool overfull() const;
  static bool CouldHold(const Member& member);

  std::optional<Member> Find(std::string_view name) const { return Locate(name).member; }
  void ForEach(MemberVisitor visit) const;

  // Returns whether the member is new.
  bool Put(const Member& member);
  bool Erase(std::string_view name);

  absl::Status Verify() const;

 private:
  // The bytes of a member, or the empty place where it belongs.
  struct Place {
    size_t offset;
    size_t length = 0;
    std::optional<Member> member = {};
  };

  std::string_view items() const { return bytes().substr(has_values_ ? 0 : 1); }
  Member Take(ByteReader& reader) const;
  Place Locate(std::string_view name) const;
  std::string& Mutable(size_t growth);

  bool has_values_;
  Blob record_;
  std::string_view stored_;
  bool copied_ = false;
  std::string copy_;
  // Not stored, so that a change to the body is contiguous.
  mutable std::optional<uint64_t> size_;
};

}  // namespace scoria
