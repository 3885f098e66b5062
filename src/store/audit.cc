#include "store/audit.h"

#include <algorithm>

#include "store/cursor.h"
#include "store/engine.h"
#include "util/text.h"

namespace scoria::store {
namespace {

using Due = ExpiryEntry::Due;

// The live ids held in memory at once. The keys are walked once for each such window.
constexpr size_t kWindowIds = size_t{1} << 20;

Id TakeId(std::string_view varint) { return ByteReader(varint).TakeVarint(); }

// One snapshot to read, and the way to report and mend.
//
// Compaction may drop the record of a key that expired by the horizon at any moment, even from a
// snapshot. So it is the index entry of such a key that stands for it.
class Pass {
 protected:
  Pass(Store& store, const Audit& audit)
      : store_(store),
        audit_(audit),
        catalog_(store.engine().committer->catalog()),
        snapshot_(ValueOrRaise(store.TakeSnapshot())),
        view_(store, {.snapshot = snapshot_.get()}) {}

  void Report(const Finding& finding) const { audit_.report(finding); }
  void Report(const Finding& finding, absl::FunctionRef<void(Edit&)> mend) const {
    audit_.report(finding);
    if (!audit_.repair) return;
    Edit edit(store_, {.writes = true, .everything = true, .db = finding.db.value_or(0)});
    try {
      mend(edit);
    } catch (const Fault& fault) {
      // What is too damaged to mend stays as it is, for the next check to report.
      if (absl::IsDataLoss(fault.status())) return;
      throw;
    }
    RaiseIfError(store_.Await(ValueOrRaise(edit.Commit())));
  }

  Id keyspace(int db) const { return catalog_.keyspaces[db].id; }
  bool MayBeDropped(const ExpiryEntry& entry) const {
    return entry.due == Due::kKey && entry.when <= catalog_.horizon;
  }
  Blob IndexValue(int db, const ExpiryEntry& entry) {
    return view_.Get({Family::kExpiry, keyspace(db), entry.Encode()});
  }
  bool IndexStandsFor(int db, std::string_view key, const Header& header) {
    return header.ExpiredAt(catalog_.horizon) && IndexValue(db, {header.deadline, Due::kKey, key});
  }

  Store& store_;
  const Audit& audit_;
  const Catalog catalog_;
  const std::shared_ptr<const Snapshot> snapshot_;
  Edit view_;
};

// Each id that is in use is live in its keyspace and has one owner, and each live id is in use or
// waits to be reclaimed.
class IdPass : Pass {
 public:
  IdPass(Store& store, const Audit& audit) : Pass(store, audit) {}

  // Returns whether an id in use was missing from the table, which hides its being shared.
  bool Run() {
    CheckNextId();
    for (std::optional<Id> from = 0; from; from = to_) {
      LoadWindow(*from);
      ForEachClaim([&](const Claim& claim) {
        if (claim.id >= *from && (!to_ || claim.id < *to_)) Check(claim);
      });
      for (const Live& live : window_) {
        if (!live.claimed) CheckUnclaimed(live);
      }
    }
    return any_missing_;
  }

 private:
  struct Live {
    Id id;
    Id keyspace;
    bool claimed = false;
  };
  // A key's use of an id, or with no key a database's.
  struct Claim {
    int db;
    std::optional<std::string_view> key;
    Id id;
  };

  // Cutting a damaged log takes the next id back, but not the rows that had reached table files.
  void CheckNextId() {
    Cursor last(view_, {.family = Family::kSystem, .owner = kLiveTable, .reverse = true});
    Id id = last.Next() ? ByteReader(last.suffix()).TakeBig64() : 0;
    for (const Family family : kElementFamilies) {
      id = std::max(id, store_.engine().rocks->LastOwner(family));
    }
    if (id < catalog_.next_id) return;
    Report({.what = Cat("id ", id, " is in use, but would be given out again")}, [&](Edit& edit) {
      while (edit.engine().committer->NewId() < id) {
      }
      // This has the catalog logged.
      edit.tally().Of(keyspace(0));
    });
  }

  void LoadWindow(Id from) {
    window_.clear();
    to_.reset();
    Cursor rows(view_, {Family::kSystem, kLiveTable, std::string(Big64(from).view())});
    while (!to_ && rows.Next()) {
      const Id id = ByteReader(rows.suffix()).TakeBig64();
      if (window_.size() == kWindowIds) {
        to_ = id;
      } else {
        window_.push_back({id, TakeId(rows.value())});
      }
    }
  }

  void ForEachClaim(absl::FunctionRef<void(const Claim&)> visit) {
    for (int db = 0; db < kDatabases; ++db) {
      visit({db, std::nullopt, keyspace(db)});
      const std::string end(Big64(catalog_.horizon + 1).view());
      for (Cursor index(view_, {Family::kExpiry, keyspace(db), {}, end}); index.Next();) {
        const ExpiryEntry entry = ExpiryEntry::Decode(index.suffix());
        const Id id = MayBeDropped(entry) ? TakeId(index.value()) : 0;
        if (id != 0) visit({db, entry.key, id});
      }
      for (Cursor keys(view_, {Family::kKeys, keyspace(db)}); keys.Next();) {
        const std::optional<Header> header = HeaderOf(keys.value());
        if (header && header->id != 0 && !IndexStandsFor(db, keys.suffix(), *header)) {
          visit({db, keys.suffix(), header->id});
        }
      }
    }
  }

  void Check(const Claim& claim) {
    const auto finding = [&](std::string_view what) {
      return Finding{claim.db, std::optional<std::string>(claim.key),
                     Cat("its id ", claim.id, " ", what)};
    };
    const auto found = std::ranges::lower_bound(window_, claim.id, {}, &Live::id);
    const bool listed = found != window_.end() && found->id == claim.id;
    if (listed && std::exchange(found->claimed, true)) {
      Report(finding("has another owner too"), [&](Edit& edit) { GiveOwnCopy(edit, claim); });
      return;
    }
    any_missing_ |= !listed;
    const Big64 suffix(claim.id);
    if (!listed || found->keyspace != keyspace(claim.db)) {
      Report(finding("is not listed as live in this database"), [&](Edit& edit) {
        edit.Put({Family::kSystem, kLiveTable, suffix.view()},
                 Blob(Varint(keyspace(claim.db)).view()));
      });
    }
    if (IsRetired(claim.id)) {
      Report(finding("is queued to be reclaimed"), [&](Edit& edit) { Unretire(edit, claim.id); });
    }
  }

  void CheckUnclaimed(const Live& live) {
    if (IsRetired(live.id) || IsRetired(live.keyspace)) return;
    Report({.what = Cat("id ", live.id, " is live, but no key names it")},
           [&](Edit& edit) { edit.Retire(live.id); });
  }

  bool IsRetired(Id id) {
    return static_cast<bool>(view_.Get({Family::kSystem, kRetiredTable, Big64(id).view()}));
  }

  static void Unretire(Edit& edit, Id id) {
    edit.Delete({Family::kSystem, kRetiredTable, Big64(id).view()});
  }

  static void GiveOwnCopy(Edit& edit, const Claim& claim) {
    if (!claim.key) return;
    const Entry shared(edit, *claim.key);
    Entry own = shared;
    if (shared.header().id == claim.id) shared.CopyTo(own);
    Unretire(edit, claim.id);
  }

  std::vector<Live> window_;
  std::optional<Id> to_;  // where the next window begins
  bool any_missing_ = false;
};

// The expiry index in both directions, the values, the header rows, and the counts.
class KeyPass : Pass {
 public:
  KeyPass(Store& store, const Audit& audit) : Pass(store, audit) {}

  void Run(int db) {
    view_.Select(db);
    found_ = {.id = keyspace(db)};
    for (Cursor index(view_, {Family::kExpiry, keyspace(db)}); index.Next();) {
      CheckIndexEntry(db, index.suffix());
    }
    for (Cursor keys(view_, {Family::kKeys, keyspace(db)}); keys.Next();) {
      CheckKey(db, keys.suffix(), keys.value());
      audit_.checked_key();
    }
    for (Cursor rows(view_, {Family::kHeaders, keyspace(db)}); rows.Next();) {
      CheckHeaderRow(db, rows.suffix(), rows.value());
    }
    CheckCounts(db);
  }

 private:
  void CheckIndexEntry(int db, std::string_view suffix) {
    const ExpiryEntry entry = ExpiryEntry::Decode(suffix);
    if (MayBeDropped(entry)) {
      ++found_.keys;
      ++found_.expiring;
      return;
    }
    // A dropped record leaves the entry of its fields behind, until that is due.
    if (entry.due == Due::kFields && catalog_.horizon != 0) return;
    const Blob record = view_.Get({Family::kKeys, keyspace(db), entry.key});
    const Header header = record ? HeaderOf(record.view()).value_or(Header{}) : Header{};
    if (entry.when == (entry.due == Due::kKey ? header.deadline : header.field_deadline)) return;
    Report({db, std::string(entry.key), "the expiry index has a deadline that the key does not"},
           [&](Edit& edit) { edit.Delete({Family::kExpiry, keyspace(db), suffix}); });
  }

  void CheckKey(int db, std::string_view key, std::string_view record) {
    const std::optional<Header> header = HeaderOf(record);
    if (header && IndexStandsFor(db, key, *header)) return;
    ++found_.keys;
    if (!header) {
      Report({db, std::string(key), "its record cannot be decoded"});
      return;
    }
    found_.expiring += header->deadline != 0 ? 1 : 0;
    RequireIndexed(db, {header->deadline, Due::kKey, key}, header->id);
    RequireIndexed(db, {header->field_deadline, Due::kFields, key}, 0);
    if (header->ExpiredAt(view_.now())) return;
    if (const absl::Status status = Verify(key); !status.ok()) {
      Report({db, std::string(key), std::string(MessageOf(status))},
             [&](Edit& edit) { audit_.rebuild(Entry(edit, key)); });
    }
  }

  // A missing row only costs a read, so it is no fault.
  void CheckHeaderRow(int db, std::string_view key, std::string_view row) {
    if (HeaderOf(row).value_or(Header{}).ExpiredAt(catalog_.horizon)) return;
    const Blob bytes = view_.Get({Family::kKeys, keyspace(db), key});
    const Record record = HeaderOf(bytes.view()) ? DecodeRecord(bytes.view()) : Record{};
    if (HasHeaderRow(record) && EncodeRecord(record.header, {}).view() == row) return;
    Report({db, std::string(key), "its header row differs from its record"},
           [&](Edit& edit) { edit.Delete({Family::kHeaders, keyspace(db), key}); });
  }

  void RequireIndexed(int db, const ExpiryEntry& entry, Id id) {
    const Varint value(id);
    if (entry.when == 0 || IndexValue(db, entry).view() == value.view()) return;
    Report({db, std::string(entry.key), "its entry in the expiry index is missing or wrong"},
           [&](Edit& edit) {
             edit.Put({Family::kExpiry, keyspace(db), entry.Encode()}, Blob(value.view()));
           });
  }

  absl::Status Verify(std::string_view key) {
    try {
      // Opening a hash stages the removal of its expired fields, which must not pile up.
      const Edit::Savepoint scratch(view_);
      return audit_.verify(Entry(view_, key));
    } catch (const Fault& fault) {
      if (!absl::IsDataLoss(fault.status())) throw;
      return fault.status();
    }
  }

  void CheckCounts(int db) {
    const Keyspace& counted = catalog_.keyspaces[db];
    if (counted == found_) return;
    Report({.db = db,
            .what = Cat("it counts ", counted.keys, " keys, ", counted.expiring,
                        " with a deadline, but holds ", found_.keys, " and ", found_.expiring)},
           [&](Edit& edit) {
             Keyspace& difference = edit.tally().Of(counted.id);
             difference.keys += found_.keys - counted.keys;
             difference.expiring += found_.expiring - counted.expiring;
           });
  }

  Keyspace found_;
};

}  // namespace

void AuditRows(Store& store, const Audit& audit) {
  // Ids come first: rebuilding a value retires its id, which must by then be its own.
  const bool any_missing = IdPass(store, audit).Run();
  if (any_missing && audit.repair) IdPass(store, audit).Run();
  KeyPass keys(store, audit);
  for (int db = 0; db < kDatabases; ++db) keys.Run(db);
}

}  // namespace scoria::store
