#include "scoria/hashes.h"

#include <cmath>

#include "types/collect.h"
#include "types/errors.h"
#include "types/hash_value.h"
#include "types/member_draws.h"
#include "util/numbers.h"

namespace scoria {
namespace {

using OptionalString = std::optional<std::string>;

// The field, or a new one that holds zero.
Member CounterOf(const HashValue& hash, std::string_view field) {
  return hash.Find(field).value_or(Member{field, "0"});
}

}  // namespace

absl::StatusOr<uint64_t> Hashes::HSet(std::string_view key, absl::Span<const NameValue> fields) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    uint64_t added = 0;
    for (const auto& [field, value] : fields) added += hash.Put({field, value}) ? 1 : 0;
    if (!fields.empty()) hash.Save("hset");
    return added;
  });
}

absl::StatusOr<uint64_t> Hashes::HSet(std::string_view key, std::string_view field,
                                      std::string_view value) {
  return HSet(key, {NameValue(field, value)});
}

absl::StatusOr<bool> Hashes::HSetNx(std::string_view key, std::string_view field,
                                    std::string_view value) {
  return HSetEx(key, {NameValue(field, value)}, {.when = When::kIfAbsent});
}

absl::StatusOr<uint64_t> Hashes::HDel(std::string_view key, Names fields) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    return hash.EraseAndSave(fields, "hdel");
  });
}

absl::StatusOr<int64_t> Hashes::HIncrBy(std::string_view key, std::string_view field,
                                        int64_t delta) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<int64_t> {
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    const Member counter = CounterOf(hash, field);
    const std::optional<int64_t> before = ParseInt64(counter.value);
    if (!before) return errors::Invalid("hash value is not an integer");
    int64_t sum = 0;
    if (__builtin_add_overflow(*before, delta, &sum)) return errors::IncrementOverflow();
    hash.Put({field, NumberText(sum).view(), counter.deadline});
    hash.Save("hincrby");
    return sum;
  });
}

absl::StatusOr<std::string> Hashes::HIncrByFloat(std::string_view key, std::string_view field,
                                                 long double delta) {
  if (!std::isfinite(delta)) return errors::Invalid("value is NaN or Infinity");
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::string> {
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    const Member counter = CounterOf(hash, field);
    const std::optional<long double> before = ParseLongDouble(counter.value);
    if (!before) return errors::Invalid("hash value is not a float");
    if (!std::isfinite(*before + delta)) return errors::IncrementNotFinite();
    std::string sum = FormatLongDouble(*before + delta);
    hash.Put({field, sum, counter.deadline});
    hash.Save("hincrbyfloat");
    return sum;
  });
}

absl::StatusOr<OptionalString> Hashes::HGet(std::string_view key, std::string_view field) {
  OptionalString found;
  SCORIA_RETURN_IF_ERROR(HMGetEach(key, {field}, [&](std::optional<std::string_view> value) {
    found = value;
    return true;
  }));
  return found;
}

absl::StatusOr<std::vector<OptionalString>> Hashes::HMGet(std::string_view key, Names fields) {
  return CollectOptionalStrings(
      [&](FieldValueVisitor visit) { return HMGetEach(key, fields, visit); });
}

absl::Status Hashes::HMGetEach(std::string_view key, Names fields, FieldValueVisitor visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::OpenToFind(edit, key));
    hash.Prefetch(fields);
    for (const std::string_view field : fields) {
      const std::optional<Member> found = hash.Find(field);
      if (!visit(found ? std::optional(found->value) : std::nullopt)) break;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<bool> Hashes::HExists(std::string_view key, std::string_view field) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::OpenToFind(edit, key));
    return hash.Contains(field);
  });
}

absl::StatusOr<uint64_t> Hashes::HStrLen(std::string_view key, std::string_view field) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::OpenToFind(edit, key));
    return hash.Find(field).value_or(Member{}).value.size();
  });
}

absl::StatusOr<uint64_t> Hashes::HLen(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::Open(edit, key));
    return hash.size();
  });
}

absl::StatusOr<std::vector<HashField>> Hashes::HGetAll(std::string_view key) {
  std::vector<HashField> fields;
  SCORIA_RETURN_IF_ERROR(HGetAllEach(key, [&](std::string_view field, std::string_view value) {
    fields.emplace_back(field, value);
    return true;
  }));
  return fields;
}

absl::Status Hashes::HGetAllEach(std::string_view key, FieldVisitor visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::Open(edit, key));
    hash.ForEach([&](const Member& field) { return visit(field.name, field.value); });
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<std::string>> Hashes::HKeys(std::string_view key) {
  return CollectStrings([&](Visitor visit) {
    return HGetAllEach(key, [&](std::string_view field, std::string_view) { return visit(field); });
  });
}

absl::StatusOr<std::vector<std::string>> Hashes::HVals(std::string_view key) {
  return CollectStrings([&](Visitor visit) {
    return HGetAllEach(key, [&](std::string_view, std::string_view value) { return visit(value); });
  });
}

absl::StatusOr<HashPage> Hashes::HScan(std::string_view key, uint64_t cursor,
                                       const ScanOptions& options) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<HashPage> {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::Open(edit, key));
    HashPage page;
    page.cursor = hash.Scan(cursor, options, [&](const Member& field) {
      page.fields.emplace_back(field.name, field.value);
    });
    return page;
  });
}

absl::StatusOr<OptionalString> Hashes::HRandField(std::string_view key) {
  OptionalString drawn;
  SCORIA_RETURN_IF_ERROR(HRandFieldEach(key, 1, [&](std::string_view field, std::string_view) {
    drawn = field;
    return true;
  }));
  return drawn;
}

absl::Status Hashes::HRandFieldEach(std::string_view key, int64_t count, FieldVisitor visit) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::Open(edit, key));
    return DrawMembers(hash, count,
                       [&](const Member& field) { return visit(field.name, field.value); });
  });
}

}  // namespace scoria
