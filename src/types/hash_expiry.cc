// The methods of Hashes that deal with the deadlines of fields.

#include <algorithm>

#include "scoria/hashes.h"
#include "types/deadlines.h"
#include "types/hash_value.h"

namespace scoria {
namespace {

using std::chrono::milliseconds;
using Values = std::vector<std::optional<std::string>>;

// The deadline that `expiry` gives a field, where zero is none; nullopt leaves the field's own.
absl::StatusOr<std::optional<Millis>> FieldDeadline(Edit& edit, const Expiry& expiry) {
  if (std::holds_alternative<KeepTtl>(expiry)) return std::nullopt;
  if (std::holds_alternative<NoExpiry>(expiry)) return 0;
  const auto* const ttl = std::get_if<milliseconds>(&expiry);
  const Millis time = (ttl ? *ttl : std::get<Deadline>(expiry).time_since_epoch()).count();
  const Millis base = ttl ? edit.now() : 0;
  SCORIA_RETURN_IF_ERROR(HashValue::CheckTime(time, base));
  // The epoch itself has passed too.
  return std::max<Millis>(base + time, 1);
}

// Gives fields one deadline, and reports that once at the end.
class DeadlineChange {
 public:
  // Zero lifts deadlines.
  DeadlineChange(HashValue& hash, Millis deadline)
      : hash_(hash), deadline_(deadline), deletes_(HasPassed(hash.edit(), deadline)) {}

  bool deletes() const { return deletes_; }

  // Returns false if there is nothing to do.
  bool Apply(std::string_view name, const Member& found) {
    if (deadline_ == 0 && found.deadline == 0) return false;
    if (deletes_) {
      hash_.Erase(name);
    } else {
      hash_.Put({name, found.value, deadline_});
    }
    changed_ = true;
    return true;
  }

  void Save() {
    if (!changed_) return;
    const std::string_view event = deadline_ == 0 ? "hpersist" : "hexpire";
    hash_.Save(deletes_ ? "hdel" : event);
  }

 private:
  HashValue& hash_;
  const Millis deadline_;
  const bool deletes_;
  bool changed_ = false;
};

absl::StatusOr<std::vector<FieldExpired>> ExpireFields(const Context& context, std::string_view key,
                                                       Names fields, const Expiry& expiry,
                                                       ExpireIf condition) {
  return Write(context, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<FieldExpired>> {
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(const std::optional<Millis> wanted, FieldDeadline(edit, expiry));
    const Millis deadline = wanted.value_or(0);
    DeadlineChange change(hash, deadline);
    std::vector<FieldExpired> outcomes;
    for (const std::string_view field : fields) {
      const std::optional<Member> found = hash.Find(field);
      if (!found) {
        outcomes.push_back(FieldExpired::kMissing);
      } else if (!Allows(condition, found->deadline, deadline)) {
        outcomes.push_back(FieldExpired::kConditionFailed);
      } else {
        change.Apply(field, *found);
        outcomes.push_back(change.deletes() ? FieldExpired::kDeleted : FieldExpired::kDeadlineSet);
      }
    }
    change.Save();
    return outcomes;
  });
}

}  // namespace

absl::StatusOr<bool> Hashes::HSetEx(std::string_view key, absl::Span<const NameValue> fields,
                                    const HSetOptions& options) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<bool> {
    SCORIA_ASSIGN_OR_RETURN(const std::optional<Millis> deadline,
                            FieldDeadline(edit, options.expiry));
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    const auto holds = [&](const NameValue& field) {
      return hash.Contains(field.first) == (options.when == When::kIfPresent);
    };
    if (options.when != When::kAlways && !std::ranges::all_of(fields, holds)) return false;
    if (fields.empty()) return true;

    for (const auto& [field, value] : fields) {
      hash.Put({field, value, deadline ? *deadline : hash.Find(field).value_or(Member{}).deadline});
    }
    hash.Save("hset");
    if (HasPassed(edit, deadline.value_or(0))) {
      for (const auto& [field, value] : fields) hash.Erase(field);
      hash.Save("hdel");
    } else if (deadline.value_or(0) != 0) {
      hash.entry().Notify(EventClass::kHash, "hexpire");
    }
    return true;
  });
}

absl::StatusOr<Values> Hashes::HGetEx(std::string_view key, Names fields, const Expiry& expiry) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<Values> {
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    SCORIA_ASSIGN_OR_RETURN(const std::optional<Millis> deadline, FieldDeadline(edit, expiry));
    DeadlineChange change(hash, deadline.value_or(0));
    Values values;
    for (const std::string_view field : fields) {
      const std::optional<Member> found = hash.Find(field);
      values.emplace_back(found ? std::optional(found->value) : std::nullopt);
      if (found && deadline) change.Apply(field, *found);
    }
    change.Save();
    return values;
  });
}

absl::StatusOr<Values> Hashes::HGetDel(std::string_view key, Names fields) {
  return HGetEx(key, fields, milliseconds(0));
}

absl::StatusOr<std::vector<FieldExpired>> Hashes::HExpire(std::string_view key, Names fields,
                                                          milliseconds ttl, ExpireIf condition) {
  return ExpireFields(context_, key, fields, ttl, condition);
}

absl::StatusOr<std::vector<FieldExpired>> Hashes::HExpireAt(std::string_view key, Names fields,
                                                            Deadline deadline, ExpireIf condition) {
  return ExpireFields(context_, key, fields, deadline, condition);
}

absl::StatusOr<std::vector<FieldPersisted>> Hashes::HPersist(std::string_view key, Names fields) {
  return Write(context_, {key}, [&](Edit& edit) -> absl::StatusOr<std::vector<FieldPersisted>> {
    using enum FieldPersisted;
    SCORIA_ASSIGN_OR_RETURN(HashValue hash, HashValue::Open(edit, key));
    DeadlineChange change(hash, 0);
    std::vector<FieldPersisted> outcomes;
    for (const std::string_view field : fields) {
      if (const std::optional<Member> found = hash.Find(field)) {
        outcomes.push_back(change.Apply(field, *found) ? kDeadlineLifted : kHadNoDeadline);
      } else {
        outcomes.push_back(kMissing);
      }
    }
    change.Save();
    return outcomes;
  });
}

absl::StatusOr<std::vector<std::optional<Lifetime>>> Hashes::HTtl(std::string_view key,
                                                                  Names fields) {
  using Lifetimes = std::vector<std::optional<Lifetime>>;
  return Read(context_, {key}, [&](Edit& edit) -> absl::StatusOr<Lifetimes> {
    SCORIA_ASSIGN_OR_RETURN(const HashValue hash, HashValue::OpenToFind(edit, key));
    Lifetimes lifetimes;
    for (const std::string_view field : fields) {
      const std::optional<Member> found = hash.Find(field);
      lifetimes.push_back(found ? std::optional(LifetimeOf(edit, found->deadline)) : std::nullopt);
    }
    return lifetimes;
  });
}

}  // namespace scoria
