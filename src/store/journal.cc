#include "store/journal.h"

#include <algorithm>
#include <cstring>

namespace scoria::store {
namespace {

enum Operation : uint8_t { kDelete, kPut, kPatch };
constexpr int kOperationBits = 2;
// Values are compared in steps of this many bytes; finer would save less than it costs.
constexpr size_t kStep = 32;

size_t CommonPrefix(std::string_view a, std::string_view b) {
  const size_t most = std::min(a.size(), b.size());
  size_t same = 0;
  while (same + kStep <= most && std::memcmp(&a[same], &b[same], kStep) == 0) same += kStep;
  return same;
}

size_t CommonSuffix(std::string_view a, std::string_view b) {
  const size_t most = std::min(a.size(), b.size());
  size_t next = kStep;
  while (next <= most && std::memcmp(&a[a.size() - next], &b[b.size() - next], kStep) == 0) {
    next += kStep;
  }
  return next - kStep;
}

Blob ApplyPatch(ByteReader& reader, const Blob& base) {
  const uint64_t front = reader.TakeVarint();
  const uint64_t back = reader.TakeVarint();
  const std::string_view old = base.view();
  if (front > old.size() || back > old.size() - front) RaiseDamaged("a journal patch has no base");
  return Blob::Join({old.substr(0, front), reader.TakeSized(), old.substr(old.size() - back)});
}

}  // namespace

void BeginGroup(std::string& group, const Catalog* catalog) {
  group.assign(1, static_cast<char>(catalog != nullptr));
  if (catalog != nullptr) catalog->AppendTo(group);
}

void AppendToGroup(std::string& group, const RowKey& key, const Blob& value, const Blob& base) {
  const std::string_view bytes = value.view();
  const size_t front = CommonPrefix(bytes, base.view());
  const size_t back = CommonSuffix(bytes.substr(front), base.view().substr(front));
  Operation operation = kDelete;
  if (value) operation = front + back > 0 ? kPatch : kPut;

  group += static_cast<char>(static_cast<uint8_t>(key.family) << kOperationBits | operation);
  AppendVarint(group, key.owner);
  AppendSized(group, key.suffix);
  if (operation == kPatch) {
    AppendVarint(group, front);
    AppendVarint(group, back);
  }
  if (operation != kDelete) AppendSized(group, bytes.substr(front, bytes.size() - front - back));
}

std::optional<Catalog> ReadGroup(std::string_view group,
                                 absl::FunctionRef<Blob(const RowKey&)> base,
                                 absl::FunctionRef<void(const RowKey&, Blob)> apply) {
  ByteReader reader(group);
  std::optional<Catalog> catalog;
  if (reader.TakeByte() != 0) catalog = Catalog::Decode(reader);
  while (!reader.done()) {
    const uint8_t tag = reader.TakeByte();
    const size_t family = tag >> kOperationBits;
    if (family >= kFamilyNames.size()) RaiseDamaged("a journal row has an unknown family");
    const RowKey key{static_cast<Family>(family), reader.TakeVarint(), reader.TakeSized()};
    switch (tag & ((1U << kOperationBits) - 1)) {
      case kDelete:
        apply(key, Blob());
        break;
      case kPut:
        apply(key, Blob(reader.TakeSized()));
        break;
      case kPatch:
        apply(key, ApplyPatch(reader, base(key)));
        break;
      default:
        RaiseDamaged("a journal row has an unknown operation");
    }
  }
  return catalog;
}

}  // namespace scoria::store
