#include "scoria/strings.h"

#include "types/collect.h"
#include "types/deadlines.h"
#include "types/errors.h"
#include "types/replacement.h"
#include "types/string_value.h"
#include "util/hash.h"
#include "util/text.h"

namespace scoria {
namespace {

using OptionalString = std::optional<std::string>;

constexpr size_t kDigestDigits = 16;

OptionalString WholeValue(const StringValue& value) {
  return value.exists() ? OptionalString(value.Read(0, value.size())) : std::nullopt;
}

std::string DigestOf(const StringValue& value) {
  std::string scratch;
  return Cat(absl::Hex(StableHash(value.View(scratch), 0), absl::kZeroPad16));
}

absl::StatusOr<bool> Passes(const StringValue& value, ValueTest test) {
  using enum ValueTest::Kind;
  const bool wants_equal = test.kind == kEqual || test.kind == kDigestEqual;
  if (!value.exists()) return !wants_equal;
  if (test.kind == kEqual || test.kind == kNotEqual) {
    std::string scratch;
    return wants_equal ==
           (value.size() == test.operand.size() && value.View(scratch) == test.operand);
  }
  if (test.operand.size() != kDigestDigits) {
    return errors::Invalid("must be exactly 16 hexadecimal characters");
  }
  return wants_equal == EqualsIgnoreCase(DigestOf(value), test.operand);
}

bool Holds(When when, const Entry& entry) {
  return when != (entry.exists() ? When::kIfAbsent : When::kIfPresent);
}

// A long value mostly replaces a long one, which is then better left unread.
Entry OpenToStore(Edit& edit, std::string_view key, std::string_view bytes) {
  return bytes.size() >= store::kMinHeadedBytes ? Entry::ToOverwrite(edit, key) : Entry(edit, key);
}

// SET, once its conditions have held.
absl::Status Store(StringValue& value, std::string_view bytes, const Expiry& expiry) {
  Entry& entry = value.entry();
  if (bytes.size() > StringValue::kMaxSize) return errors::StringTooLong();
  SCORIA_ASSIGN_OR_RETURN(const Millis deadline,
                          ResolveExpiry(entry.edit(), expiry, entry.header().deadline));
  if (HasPassed(entry.edit(), deadline)) {
    if (entry.exists()) ExpireEntry(entry, deadline);
    return absl::OkStatus();
  }
  const Replacement replacement(entry);
  value.Assign(bytes, deadline);
  replacement.Notify(EventClass::kString, "set");
  if (deadline != 0 && !std::holds_alternative<KeepTtl>(expiry)) {
    entry.Notify(EventClass::kGeneric, "expire");
  }
  return absl::OkStatus();
}

// `old` is null unless the old value is wanted.
absl::StatusOr<bool> SetIf(Edit& edit, std::string_view key, std::string_view bytes,
                           const SetOptions& options, OptionalString* old) {
  SCORIA_RETURN_IF_ERROR(ResolveExpiry(edit, options.expiry, 0).status());
  const bool reads_old = old != nullptr || options.test;
  StringValue value(reads_old ? Entry(edit, key) : OpenToStore(edit, key, bytes));
  const bool may_read = value.entry().Admits(store::Type::kString);
  if (old != nullptr) {
    if (!may_read) return errors::WrongType();
    *old = WholeValue(value);
  }
  if (!Holds(options.when, value.entry())) return false;
  if (options.test) {
    if (!may_read) return errors::WrongType();
    SCORIA_ASSIGN_OR_RETURN(const bool passes, Passes(value, *options.test));
    if (!passes) return false;
  }
  SCORIA_RETURN_IF_ERROR(Store(value, bytes, options.expiry));
  return true;
}

void Delete(Entry& entry) {
  entry.Erase();
  entry.Notify(EventClass::kGeneric, "del");
}

}  // namespace

absl::StatusOr<OptionalString> Strings::Get(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<OptionalString> {
    SCORIA_ASSIGN_OR_RETURN(const StringValue value, StringValue::Open(edit, key));
    return WholeValue(value);
  });
}

absl::StatusOr<bool> Strings::GetView(std::string_view key,
                                      absl::FunctionRef<void(std::string_view)> use) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(const StringValue value, StringValue::Open(edit, key));
    std::string scratch;
    if (value.exists()) use(value.View(scratch));
    return value.exists();
  });
}

absl::StatusOr<OptionalString> Strings::GetEx(std::string_view key, Expiry expiry) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<OptionalString> {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    OptionalString bytes = WholeValue(value);
    if (!bytes || std::holds_alternative<KeepTtl>(expiry)) return bytes;
    SCORIA_ASSIGN_OR_RETURN(const Millis deadline, ResolveExpiry(edit, expiry, 0));
    if (deadline == 0) {
      PersistEntry(value.entry());
    } else {
      ExpireEntry(value.entry(), deadline);
    }
    return bytes;
  });
}

absl::StatusOr<OptionalString> Strings::GetDel(std::string_view key) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<OptionalString> {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    OptionalString bytes = WholeValue(value);
    if (bytes) Delete(value.entry());
    return bytes;
  });
}

absl::StatusOr<std::vector<OptionalString>> Strings::MGet(Names keys) {
  return CollectOptionalStrings([&](auto visit) { return MGetEach(keys, visit); });
}

absl::Status Strings::MGetEach(Names keys,
                               absl::FunctionRef<bool(std::optional<std::string_view>)> visit) {
  return Read(context_, keys, [&](Edit& edit) {
    std::string scratch;
    for (const std::string_view key : keys) {
      StringValue value(Entry(edit, key));
      const bool found = value.exists() && value.entry().Admits(store::Type::kString);
      if (!visit(found ? std::optional(value.View(scratch)) : std::nullopt)) break;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<bool> Strings::Set(std::string_view key, std::string_view value,
                                  const SetOptions& options) {
  return Write(context_, {key},
               [&](Edit& edit) { return SetIf(edit, key, value, options, nullptr); });
}

absl::StatusOr<OptionalString> Strings::GetSet(std::string_view key, std::string_view value,
                                               const SetOptions& options) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<OptionalString> {
    OptionalString old;
    SCORIA_RETURN_IF_ERROR(SetIf(edit, key, value, options, &old).status());
    return old;
  });
}

absl::StatusOr<bool> Strings::MSet(absl::Span<const NameValue> pairs, const MSetOptions& options) {
  absl::InlinedVector<std::string_view, 16> keys;
  for (const auto& [key, bytes] : pairs) keys.push_back(key);
  return Write(context_, keys, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_RETURN_IF_ERROR(ResolveExpiry(edit, options.expiry, 0).status());
    const auto holds = [&](std::string_view key) { return Holds(options.when, Entry(edit, key)); };
    if (options.when != When::kAlways && !std::ranges::all_of(keys, holds)) return false;
    for (const auto& [key, bytes] : pairs) {
      StringValue value(OpenToStore(edit, key, bytes));
      SCORIA_RETURN_IF_ERROR(Store(value, bytes, options.expiry));
    }
    return true;
  });
}

absl::StatusOr<bool> Strings::DelEx(std::string_view key, ValueTest test) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    if (!value.exists()) return false;
    SCORIA_ASSIGN_OR_RETURN(const bool passes, Passes(value, test));
    if (passes) Delete(value.entry());
    return passes;
  });
}

absl::StatusOr<OptionalString> Strings::Digest(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<OptionalString> {
    SCORIA_ASSIGN_OR_RETURN(const StringValue value, StringValue::Open(edit, key));
    return value.exists() ? OptionalString(DigestOf(value)) : std::nullopt;
  });
}

absl::StatusOr<uint64_t> Strings::StrLen(std::string_view key) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(const StringValue value, StringValue::Open(edit, key));
    return value.size();
  });
}

absl::StatusOr<uint64_t> Strings::Append(std::string_view key, std::string_view tail) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    if (value.size() + tail.size() > StringValue::kMaxSize) return errors::StringTooLong();
    value.Write(value.size(), tail);
    value.entry().Notify(EventClass::kString, "append");
    return value.size();
  });
}

absl::StatusOr<std::string> Strings::GetRange(std::string_view key, int64_t first, int64_t last) {
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::string> {
    SCORIA_ASSIGN_OR_RETURN(const StringValue value, StringValue::Open(edit, key));
    const Extent extent = ClampOrderedRange(value.size(), first, last);
    return value.Read(extent.offset, extent.length);
  });
}

absl::StatusOr<uint64_t> Strings::SetRange(std::string_view key, uint64_t offset,
                                           std::string_view bytes) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SCORIA_ASSIGN_OR_RETURN(StringValue value, StringValue::Open(edit, key));
    if (bytes.empty()) return value.size();
    if (offset > StringValue::kMaxSize || bytes.size() > StringValue::kMaxSize - offset) {
      return errors::StringTooLong();
    }
    value.Write(offset, bytes);
    value.entry().Notify(EventClass::kString, "setrange");
    return value.size();
  });
}

}  // namespace scoria
