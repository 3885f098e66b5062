#include "types/member_table.h"

#include <algorithm>

#include "types/deadlines.h"
#include "util/glob.h"
#include "util/text.h"

namespace scoria {
namespace {

using store::Cursor;
using store::Family;

// Erasures wait in memory until the commit, whereas a rebuild spills but reads every member.
constexpr uint64_t kAlwaysErased = 16 * 1024;
constexpr uint64_t kMostErased = 256 * 1024;
constexpr size_t kPackedBytesPerWorkUnit = 256;

std::string IndexSuffix(Millis deadline, std::string_view name) {
  return Cat(Big64(deadline).view(), name);
}

}  // namespace

MemberTable::MemberTable(Entry entry, store::Type type)
    : entry_(std::move(entry)),
      header_(entry_.header()),
      packed_(packed() ? PackedMembers(type, entry_.bytes(), entry_.body()) : PackedMembers(type)) {
  header_.type = type;
  if (packed()) return;
  ByteReader body(entry_.body());
  size_ = body.TakeVarint();
  removed_ = body.TakeVarint();
}

MemberTable::MemberTable(Entry entry, const store::Header& header)
    : entry_(std::move(entry)),
      header_{.type = header.type, .deadline = header.deadline},
      packed_(header.type),
      record_changed_(true) {}

MemberRows MemberTable::rows() const {
  return {edit(), is_hash() ? Family::kHash : Family::kSet, header_.id};
}

Member MemberTable::DecodeRow(std::string_view name, std::string_view row) const {
  if (!is_hash()) return {name};
  ByteReader reader(row);
  const auto deadline = static_cast<Millis>(reader.TakeVarint());
  return {name, reader.rest(), deadline};
}

Blob MemberTable::EncodeRow(const Member& member) const {
  return is_hash() ? Blob::Join({Varint(member.deadline).view(), member.value}) : Blob::Join({});
}

void MemberTable::Prefetch(Names names) const {
  if (!packed()) rows().Prefetch(names);
}

std::optional<Member> MemberTable::Find(std::string_view name) const {
  if (packed()) {
    edit().Charge(packed_.bytes().size() / kPackedBytesPerWorkUnit);
    return packed_.Find(name);
  }
  found_ = rows().Find({edit(), name});
  if (!found_) return std::nullopt;
  const Member member = DecodeRow(name, found_.view());
  return HasPassed(edit(), member.deadline) ? std::nullopt : std::optional(member);
}

void MemberTable::ForEach(MemberVisitor visit) const {
  if (packed()) {
    packed_.ForEach(visit);
    return;
  }
  for (Cursor walk = rows().Walk(); walk.Next();) {
    if (!visit(DecodeRow(MemberRows::MemberOf(walk.suffix()), walk.value()))) return;
  }
}

uint64_t MemberTable::Scan(uint64_t cursor, const ScanOptions& options,
                           absl::FunctionRef<void(const Member&)> visit) const {
  const auto offer = [&](const Member& member) {
    if (!options.match || GlobMatch(*options.match, member.name)) visit(member);
    return true;
  };
  if (packed()) {
    packed_.ForEach(offer);
    return 0;
  }
  return rows().Scan(cursor, options.count, [&](std::string_view name, std::string_view row) {
    offer(DecodeRow(name, row));
  });
}

bool MemberTable::Put(const Member& member) {
  if (packed() && !PackedMembers::CouldHold(member)) Spread();
  if (packed()) {
    edit().Charge(1 + packed_.bytes().size() / kPackedBytesPerWorkUnit);
    const bool added = packed_.Put(member);
    record_changed_ |= added || is_hash();
    LowerFieldDeadline(member.deadline);
    if (packed_.overfull()) Spread();
    return added;
  }
  const MemberRows::Key key(edit(), member.name);
  const Blob old = rows().Find(key);
  if (!old) {
    InsertRow(key, member);
  } else if (is_hash()) {
    rows().Put(key, EncodeRow(member));
    Reindex(member.name, store::FieldDeadlineOf(old.view()), member.deadline);
  }
  return !old;
}

void MemberTable::Append(const Member& member) {
  if (packed()) {
    Put(member);
  } else {
    InsertRow({edit(), member.name}, member);
  }
}

bool MemberTable::Erase(std::string_view name) {
  if (packed()) {
    const bool erased = packed_.Erase(name);
    record_changed_ |= erased;
    return erased;
  }
  const MemberRows::Key key(edit(), name);
  const Blob old = rows().Find(key);
  if (old) EraseRow(key, name, DecodeRow(name, old.view()).deadline);
  return static_cast<bool>(old);
}

void MemberTable::Spread() {
  header_.id = edit().NewId();
  record_changed_ = true;
  packed_.ForEach([&](const Member& member) {
    InsertRow({edit(), member.name}, member);
    return true;
  });
}

void MemberTable::InsertRow(const MemberRows::Key& key, const Member& member) {
  rows().Insert(key, EncodeRow(member));
  Reindex(member.name, 0, member.deadline);
  ++size_;
  record_changed_ = true;
}

void MemberTable::EraseRow(const MemberRows::Key& key, std::string_view name, Millis deadline) {
  rows().Erase(key);
  Reindex(name, deadline, 0);
  --size_;
  ++removed_;
  record_changed_ = true;
}

void MemberTable::Reindex(std::string_view name, Millis before, Millis after) {
  if (before == after) return;
  if (before != 0) edit().Delete({Family::kExpiry, header_.id, IndexSuffix(before, name)});
  if (after != 0) {
    edit().Insert({Family::kExpiry, header_.id, IndexSuffix(after, name)}, Blob::Join({}));
  }
  LowerFieldDeadline(after);
}

void MemberTable::LowerFieldDeadline(Millis deadline) {
  if (deadline == 0 || (header_.field_deadline != 0 && header_.field_deadline <= deadline)) return;
  header_.field_deadline = deadline;
  record_changed_ = true;
}

bool MemberTable::HasDueFields() const { return HasPassed(edit(), header_.field_deadline); }

// Compaction may have dropped a field's row already. It is the index row that counts it out.
void MemberTable::EraseDueFields(uint64_t limit) {
  if (packed()) {
    Rebuild();
    return;
  }
  // Starting at the lower bound skips the tombstones of earlier purges.
  Cursor index(edit(), {Family::kExpiry, header_.id, IndexSuffix(header_.field_deadline, {})});
  header_.field_deadline = 0;
  record_changed_ = true;
  for (uint64_t erased = 0; index.Next(); ++erased) {
    ByteReader suffix(index.suffix());
    const auto deadline = static_cast<Millis>(suffix.TakeBig64());
    if (erased == limit || deadline > edit().now()) {
      header_.field_deadline = deadline;
      return;
    }
    EraseRow({edit(), suffix.rest()}, suffix.rest(), deadline);
  }
}

void MemberTable::Rebuild(absl::FunctionRef<bool(const Member&)> keep) {
  MemberTable fresh(entry_, header_);
  ForEach([&](const Member& member) {
    if (!HasPassed(edit(), member.deadline) && keep(member)) fresh.Append(member);
    return true;
  });
  RetireIfUnsaved();
  *this = std::move(fresh);
}

void MemberTable::Rebuild() {
  Rebuild([](const Member&) { return true; });
}

uint64_t MemberTable::MaxErasures() const {
  return std::clamp(size_ / 8, kAlwaysErased, kMostErased);
}

// The Entry retires only an id that the key record names.
void MemberTable::RetireIfUnsaved() {
  if (!packed() && header_.id != entry_.header().id) edit().Retire(header_.id);
}

void MemberTable::Save() {
  if (!record_changed_) return;
  if (!packed() && size_ != 0 && MemberRows::NeedsRebuild(size_, removed_)) Rebuild();
  if (empty()) {
    RetireIfUnsaved();
    entry_.Erase();
    *this = MemberTable(entry_, header_.type);
  } else if (packed()) {
    entry_.Save(header_, {packed_.bytes()});
  } else {
    entry_.Save(header_, {Varint(size_).view(), Varint(removed_).view()});
  }
  record_changed_ = false;
}

void MemberTable::Save(std::string_view event) {
  Save();
  entry_.Notify(is_hash() ? EventClass::kHash : EventClass::kSet, event);
  if (!entry_.exists()) entry_.Notify(EventClass::kGeneric, "del");
}

uint64_t MemberTable::EraseAndSave(Names names, std::string_view event) {
  uint64_t erased = 0;
  for (const std::string_view name : names) erased += Erase(name) ? 1 : 0;
  if (erased > 0) Save(event);
  return erased;
}

absl::Status MemberTable::Verify() const {
  if (entry_.exists() && empty()) return absl::DataLossError("the key has no members");
  SCORIA_RETURN_IF_ERROR(packed() ? packed_.Verify() : rows().Verify(size_));
  return is_hash() ? VerifyDeadlines() : absl::OkStatus();
}

absl::Status MemberTable::VerifyDeadlines() const {
  absl::Status status;
  uint64_t expiring = 0;
  ForEach([&](const Member& field) {
    if (field.deadline == 0) return true;
    ++expiring;
    const bool bounded = header_.field_deadline != 0 && header_.field_deadline <= field.deadline;
    if (!bounded || (!packed() && !edit().Get({Family::kExpiry, header_.id,
                                               IndexSuffix(field.deadline, field.name)}))) {
      status = absl::DataLossError(Cat("field ", Quoted(field.name), " would never expire"));
    }
    return status.ok();
  });
  if (!status.ok() || packed()) return status;
  uint64_t indexed = 0;
  for (Cursor index(edit(), {Family::kExpiry, header_.id}); index.Next();) ++indexed;
  if (indexed == expiring) return absl::OkStatus();
  return absl::DataLossError(Cat(expiring, " fields have deadlines, but the index has ", indexed));
}

}  // namespace scoria
