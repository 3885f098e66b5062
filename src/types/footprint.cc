#include "types/footprint.h"

#include "scoria/commands.h"
#include "store/cursor.h"
#include "store/engine.h"
#include "types/run.h"
#include "util/numbers.h"

namespace scoria {
namespace {

using store::Family;
using store::Type;

constexpr size_t kMaxEmbeddedStringBytes = 44;

std::string_view Encoding(const Entry& entry) {
  const bool packed = entry.header().id == 0;
  switch (entry.header().type) {
    case Type::kString:
      if (!packed || entry.body().size() > kMaxEmbeddedStringBytes) return "raw";
      return ParseInt64(entry.body()) ? "int" : "embstr";
    case Type::kList:
      return packed ? "listpack" : "quicklist";
    case Type::kZSet:
      return packed ? "listpack" : "skiplist";
    case Type::kStream:
      return "stream";
    case Type::kHash:
    case Type::kSet:
      break;
  }
  if (!packed) return "hashtable";
  return entry.header().field_deadline != 0 ? "listpackex" : "listpack";
}

// How many rows the value has in `family`, where that is one for each element.
std::optional<uint64_t> RowCount(const Context& context, std::string_view key, Family family) {
  switch (family) {
    case Family::kList:
      return ValueOrRaise(Lists(context).LLen(key));
    case Family::kHash:
      return ValueOrRaise(Hashes(context).HLen(key));
    case Family::kSet:
      return ValueOrRaise(Sets(context).SCard(key));
    case Family::kZSetMembers:
      return ValueOrRaise(SortedSets(context).ZCard(key));
    default:
      return std::nullopt;
  }
}

uint64_t FamilyBytes(const Context& context, std::string_view key, store::Range range,
                     uint64_t samples) {
  const Family family = range.family;
  const store::Id id = range.owner;
  uint64_t bytes = 0;
  store::Cursor rows(*context.edit, std::move(range));
  for (uint64_t seen = 0; seen < samples; ++seen) {
    if (!rows.Next()) return bytes;
    bytes += Big64::kSize + rows.suffix().size() + rows.value().size();
  }
  if (const std::optional<uint64_t> count = RowCount(context, key, family)) {
    return bytes / samples * *count;
  }
  if (family == Family::kChunks) return ValueOrRaise(Strings(context).StrLen(key));
  return std::max(bytes, context.edit->engine().rocks->ApproximateBytes(family, id, id));
}

}  // namespace

absl::StatusOr<std::optional<std::string_view>> EncodingOf(const Context& context,
                                                           std::string_view key) {
  return Read(context, {key}, [&](Edit& edit) -> absl::StatusOr<std::optional<std::string_view>> {
    const Entry entry(edit, key);
    return entry.exists() ? std::optional(Encoding(entry)) : std::nullopt;
  });
}

absl::StatusOr<std::optional<uint64_t>> BytesOf(const Context& context, std::string_view key,
                                                uint64_t samples) {
  return Read(context, {key}, [&](Edit& edit) -> absl::StatusOr<std::optional<uint64_t>> {
    const Entry entry(edit, key);
    if (!entry.exists()) return std::nullopt;
    uint64_t bytes = Big64::kSize + key.size() + entry.bytes().size();
    if (entry.header().id == 0) return bytes;
    Context joined = context;
    joined.edit = &edit;
    for (const Family family : store::kElementFamilies) {
      bytes += FamilyBytes(joined, key, {family, entry.header().id}, samples);
    }
    return bytes;
  });
}

}  // namespace scoria
