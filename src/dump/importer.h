#pragma once

#include <optional>

#include "absl/container/flat_hash_set.h"
#include "dump/key_builder.h"
#include "scoria/dump.h"

namespace scoria::dump {

// Refuses, or reports and counts, what a restore cannot take.
class Omissions {
 public:
  explicit Omissions(const RestoreOptions& options) : options_(options) {}

  // As Destination::Unsupported(). Data outside the selection is not missed.
  void Unsupported(uint64_t db, std::optional<std::string_view> key, std::string_view what);
  // The file ends inside a command or transaction that starts at `offset`.
  void CutTail(uint64_t offset, bool in_last_file);
  // Whether any key, or this key, has been left out.
  bool HasKeys() const { return !keys_.empty(); }
  bool Has(uint64_t db, std::string_view key) const;
  uint64_t count() const { return count_; }

 private:
  void Report(std::string_view line);

  const RestoreOptions& options_;
  uint64_t count_ = 0;
  // Hashes of the keys left out, so that one that many commands name is listed once.
  absl::flat_hash_set<size_t> keys_;
};

// Puts records into a store that nothing else is using, many small keys to an edit. A key replaces
// any other of its name, unless it is empty or has expired.
class Importer final : public Destination {
 public:
  Importer(store::Store& store, KeySelection only, Omissions& omissions)
      : store_(store), only_(std::move(only)), omissions_(omissions) {}

  bool BeginKey(const Key& key) override;
  void Add(const Element& element) override;
  void AddEntry(StreamId id, Names words) override;
  void SetStreamState(StreamState state) override { builder_->SetStreamState(std::move(state)); }
  void EndKey() override;
  void AddLibrary(std::string_view source) override;
  void Unsupported(uint64_t db, std::optional<std::string_view> key,
                   std::string_view what) override;

  // Due at the end, and before anything else uses the store.
  void Commit();

 private:
  store::Edit& OpenEdit();
  void CloseKey();

  store::Store& store_;
  const KeySelection only_;
  Omissions& omissions_;
  std::optional<store::Edit> edit_;
  size_t edit_bytes_ = 0;
  // A key's rows leave memory only if they belong to the innermost savepoint.
  std::optional<store::Edit::Savepoint> savepoint_;
  std::optional<KeyBuilder> builder_;
};

}  // namespace scoria::dump
