#include "scoria/sets.h"

#include "types/collect.h"
#include "types/member_draws.h"
#include "types/replacement.h"
#include "types/set_algebra.h"

namespace scoria {
namespace {

using OptionalString = std::optional<std::string>;
using StringList = std::vector<std::string>;

absl::StatusOr<std::vector<SetValue>> OpenAll(Edit& edit, Names keys) {
  if (keys.empty()) return errors::Invalid("at least 1 input key is needed");
  std::vector<SetValue> sets;
  sets.reserve(keys.size());
  for (const std::string_view key : keys) {
    SCORIA_ASSIGN_OR_RETURN(SetValue set, SetValue::Open(edit, key));
    sets.push_back(std::move(set));
  }
  return sets;
}

absl::Status Combine(const Context& context, SetOperation operation, Names keys, Visitor visit) {
  return Read(context, keys, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const std::vector<SetValue> sets, OpenAll(edit, keys));
    operation(sets, visit);
    return absl::OkStatus();
  });
}

absl::StatusOr<uint64_t> CombineInto(const Context& context, SetOperation operation,
                                     std::string_view target, Names keys, std::string_view event) {
  absl::InlinedVector<std::string_view, 16> locked(keys.begin(), keys.end());
  locked.push_back(target);
  return Write(context, locked, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const std::vector<SetValue> sets, OpenAll(edit, keys));
    SetValue result = SetValue::Replacing(Entry(edit, target));
    const Replacement replacement(result.entry());
    operation(sets, [&](std::string_view name) {
      result.Append({name});
      return true;
    });
    result.Save();
    replacement.Notify(EventClass::kSet, event);
    return result.size();
  });
}

}  // namespace

absl::StatusOr<uint64_t> Sets::SAdd(std::string_view key, Names members) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(SetValue set, SetValue::Open(edit, key));
    uint64_t added = 0;
    for (const std::string_view member : members) added += set.Put({member}) ? 1 : 0;
    if (added > 0) set.Save("sadd");
    return added;
  });
}

absl::StatusOr<uint64_t> Sets::SRem(std::string_view key, Names members) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(SetValue set, SetValue::Open(edit, key));
    return set.EraseAndSave(members, "srem");
  });
}

absl::StatusOr<bool> Sets::SMove(std::string_view from, std::string_view to,
                                 std::string_view member) {
  return Write(context_, {from, to}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(SetValue source, SetValue::Open(edit, from));
    if (source.empty() || from == to) return source.Contains(member);
    SCORIA_ASSIGN_OR_RETURN(SetValue target, SetValue::Open(edit, to));
    if (source.EraseAndSave({member}, "srem") == 0) return false;
    if (target.Put({member})) target.Save("sadd");
    return true;
  });
}

absl::StatusOr<uint64_t> Sets::SCard(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const SetValue set, SetValue::Open(edit, key));
    return set.size();
  });
}

absl::StatusOr<bool> Sets::SIsMember(std::string_view key, std::string_view member) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(const SetValue set, SetValue::Open(edit, key));
    return set.Contains(member);
  });
}

absl::StatusOr<std::vector<bool>> Sets::SMIsMember(std::string_view key, Names members) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<bool>> {
    SCORIA_ASSIGN_OR_RETURN(const SetValue set, SetValue::Open(edit, key));
    set.Prefetch(members);
    std::vector<bool> found;
    found.reserve(members.size());
    for (const std::string_view member : members) found.push_back(set.Contains(member));
    return found;
  });
}

absl::StatusOr<StringList> Sets::SMembers(std::string_view key) {
  return CollectStrings([&](Visitor visit) { return SMembersEach(key, visit); });
}

absl::Status Sets::SMembersEach(std::string_view key, Visitor visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const SetValue set, SetValue::Open(edit, key));
    set.ForEach([&](const Member& member) { return visit(member.name); });
    return absl::OkStatus();
  });
}

absl::StatusOr<SetPage> Sets::SScan(std::string_view key, uint64_t cursor,
                                    const ScanOptions& options) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<SetPage> {
    SCORIA_ASSIGN_OR_RETURN(const SetValue set, SetValue::Open(edit, key));
    SetPage page;
    page.cursor = set.Scan(cursor, options,
                           [&](const Member& member) { page.members.emplace_back(member.name); });
    return page;
  });
}

absl::StatusOr<OptionalString> Sets::SRandMember(std::string_view key) {
  OptionalString drawn;
  SCORIA_RETURN_IF_ERROR(SRandMemberEach(key, 1, [&](std::string_view member) {
    drawn = member;
    return true;
  }));
  return drawn;
}

absl::Status Sets::SRandMemberEach(std::string_view key, int64_t count, Visitor visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const SetValue set, SetValue::Open(edit, key));
    return DrawMembers(set, count, [&](const Member& member) { return visit(member.name); });
  });
}

absl::StatusOr<OptionalString> Sets::SPop(std::string_view key) {
  OptionalString popped;
  SCORIA_RETURN_IF_ERROR(SPopInto(key, 1, [&](std::string_view member) { popped = member; }));
  return popped;
}

absl::StatusOr<StringList> Sets::SPop(std::string_view key, uint64_t count) {
  return CollectStrings([&](Visitor visit) {
    return SPopInto(key, count, [&](std::string_view member) { visit(member); });
  });
}

absl::Status Sets::SPopInto(std::string_view key, uint64_t count,
                            absl::FunctionRef<void(std::string_view)> take) {
  return WriteVisiting(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(SetValue set, SetValue::Open(edit, key));
    if (count > 0 && !set.empty()) {
      PopMembers(set, count, take);
      set.Save("spop");
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<StringList> Sets::SInter(Names keys) {
  return CollectStrings([&](Visitor visit) { return SInterEach(keys, visit); });
}

absl::StatusOr<StringList> Sets::SUnion(Names keys) {
  return CollectStrings([&](Visitor visit) { return SUnionEach(keys, visit); });
}

absl::StatusOr<StringList> Sets::SDiff(Names keys) {
  return CollectStrings([&](Visitor visit) { return SDiffEach(keys, visit); });
}

absl::Status Sets::SInterEach(Names keys, Visitor visit) {
  return Combine(context_, Intersect, keys, visit);
}

absl::Status Sets::SUnionEach(Names keys, Visitor visit) {
  return Combine(context_, Unite, keys, visit);
}

absl::Status Sets::SDiffEach(Names keys, Visitor visit) {
  return Combine(context_, Subtract, keys, visit);
}

absl::StatusOr<uint64_t> Sets::SInterCard(Names keys, uint64_t limit) {
  uint64_t count = 0;
  SCORIA_RETURN_IF_ERROR(SInterEach(keys, [&](std::string_view) { return ++count != limit; }));
  return count;
}

absl::StatusOr<uint64_t> Sets::SInterStore(std::string_view target, Names keys) {
  return CombineInto(context_, Intersect, target, keys, "sinterstore");
}

absl::StatusOr<uint64_t> Sets::SUnionStore(std::string_view target, Names keys) {
  return CombineInto(context_, Unite, target, keys, "sunionstore");
}

absl::StatusOr<uint64_t> Sets::SDiffStore(std::string_view target, Names keys) {
  return CombineInto(context_, Subtract, target, keys, "sdiffstore");
}

}  // namespace scoria
