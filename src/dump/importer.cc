#include "dump/importer.h"

#include "dump/export.h"
#include "store/store.h"
#include "types/deadlines.h"
#include "types/function_store.h"
#include "util/glob.h"
#include "util/text.h"

namespace scoria::dump {
namespace {

// An edit is committed at about this size, with each row counted as more than its bytes.
constexpr size_t kEditBytes = size_t{256} << 10;
constexpr size_t kRowOverhead = 64;

bool Selects(const KeySelection& only, uint64_t db, std::string_view key) {
  return (!only.db || std::cmp_equal(*only.db, db)) && (!only.match || GlobMatch(*only.match, key));
}

}  // namespace

void Omissions::Unsupported(uint64_t db, std::optional<std::string_view> key,
                            std::string_view what) {
  if (key && !keys_.insert(absl::HashOf(db, *key)).second) return;
  if (key ? !Selects(options_.only, db, *key) : !SelectsAll(options_.only)) return;
  const std::string thing =
      key ? Cat("the key ", Quoted(*key), " of database ", db, " (", what, ")") : std::string(what);
  if (!options_.skip_unsupported) {
    Raise(absl::FailedPreconditionError(
        Cat("cannot restore ", thing, "; --skip-unsupported leaves such data out")));
  }
  Report(thing);
}

bool Omissions::Has(uint64_t db, std::string_view key) const {
  return keys_.contains(absl::HashOf(db, key));
}

void Omissions::CutTail(uint64_t offset, bool in_last_file) {
  if (in_last_file && options_.skip_cut_tail) {
    return Report(Cat("the incomplete command or transaction at byte ", offset));
  }
  throw BadInput{Cat("the file is cut short inside this command or transaction",
                     in_last_file ? "; --skip-cut-tail restores all before it" : ""),
                 offset};
}

void Omissions::Report(std::string_view line) {
  ++count_;
  if (options_.on_skipped) options_.on_skipped(line);
}

store::Edit& Importer::OpenEdit() {
  if (!edit_) edit_.emplace(store_, store::Scope{.writes = true, .everything = true});
  return *edit_;
}

bool Importer::BeginKey(const Key& key) {
  if (!Selects(only_, key.db, key.name) || HasPassed(OpenEdit(), key.deadline)) return false;
  savepoint_.emplace(*edit_);
  edit_->Select(key.db);
  builder_.emplace(*edit_, key);
  edit_bytes_ += kRowOverhead + key.name.size();
  return true;
}

void Importer::Add(const Element& element) {
  edit_bytes_ += kRowOverhead / 4 + element.bytes.size() + element.value.size();
  builder_->Add(element);
}

void Importer::AddEntry(StreamId id, Names words) {
  for (const std::string_view word : words) edit_bytes_ += kRowOverhead / 4 + word.size();
  builder_->AddEntry(id, words);
}

void Importer::EndKey() {
  if (builder_->Finish()) savepoint_->Keep();
  CloseKey();
  if (edit_bytes_ > kEditBytes) Commit();
}

void Importer::CloseKey() {
  builder_.reset();
  savepoint_.reset();
}

void Importer::AddLibrary(std::string_view source) {
  if (!SelectsAll(only_)) return;
  const absl::StatusOr<std::string> name = LibraryNameOf(source);
  if (!name.ok()) Reject(Cat("a function library is invalid: ", name.status().message()));
  FunctionStore(OpenEdit()).Put(*name, source);
}

void Importer::Unsupported(uint64_t db, std::optional<std::string_view> key,
                           std::string_view what) {
  CloseKey();
  omissions_.Unsupported(db, key, what);
}

void Importer::Commit() {
  if (!edit_) return;
  const store::Ticket ticket = ValueOrRaise(edit_->Commit());
  edit_.reset();
  edit_bytes_ = 0;
  RaiseIfError(store_.Await(ticket));
}

}  // namespace scoria::dump
