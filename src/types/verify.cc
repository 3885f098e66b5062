#include "types/verify.h"

#include "types/hash_value.h"
#include "types/list_value.h"
#include "types/set_value.h"
#include "types/sorted_set_value.h"
#include "types/stream_value.h"
#include "types/string_value.h"

namespace scoria {
namespace {

using store::Type;

void RebuildTable(MemberTable&& table) {
  table.Rebuild();
  table.Save();
}

}  // namespace

absl::Status VerifyValue(const Entry& entry) {
  switch (entry.header().type) {
    case Type::kString:
      return StringValue(entry).Verify();
    case Type::kList:
      return ListValue(entry).Verify();
    case Type::kSet:
      return ValueOrRaise(SetValue::Open(entry)).Verify();
    case Type::kZSet:
      return SortedSetValue(entry).Verify();
    case Type::kHash:
      return ValueOrRaise(HashValue::Open(entry)).Verify();
    case Type::kStream:
      return StreamValue(entry).Verify();
  }
  return absl::DataLossError("its type is unknown");
}

void RebuildValue(const Entry& entry) {
  switch (entry.header().type) {
    case Type::kString:
    case Type::kList:
      return;
    case Type::kSet:
      return RebuildTable(ValueOrRaise(SetValue::Open(entry)));
    case Type::kZSet:
      return SortedSetValue(entry).Rebuild();
    case Type::kHash:
      return RebuildTable(ValueOrRaise(HashValue::Open(entry)));
    case Type::kStream:
      return StreamValue(entry).Rebuild();
  }
}

}  // namespace scoria
