#include "types/function_store.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "resp/inline_command.h"
#include "store/cursor.h"
#include "types/errors.h"
#include "util/random.h"
#include "util/text.h"

namespace scoria {
namespace {

constexpr std::string_view kLibraryPrefix = "library:";

store::RowKey SharedRow(std::string_view suffix) {
  return {store::Family::kSystem, store::kSharedTable, suffix};
}

store::RowKey VersionRow() { return SharedRow("libraries-version"); }

}  // namespace

absl::StatusOr<std::string> LibraryNameOf(std::string_view source) {
  if (!source.starts_with("#!")) return errors::Invalid("Missing library metadata");
  const size_t end = source.find('\n');
  const auto words = resp::SplitInlineCommand(source.substr(0, end));
  if (end == std::string_view::npos || !words) return errors::Invalid("Invalid library metadata");

  constexpr std::string_view kNameOption = "name=";
  std::optional<std::string> name;
  for (const std::string& word : absl::MakeSpan(*words).subspan(1)) {
    if (!EqualsIgnoreCase(word.substr(0, kNameOption.size()), kNameOption)) {
      return errors::Invalid(Cat("Invalid metadata value given: ", word));
    }
    if (name) {
      return errors::Invalid("Invalid metadata value, name argument was given multiple times");
    }
    name = word.substr(kNameOption.size());
  }
  if (!name) return errors::Invalid("Library name was not given");
  if (!IsFunctionName(*name)) return errors::Invalid(kBadFunctionName);
  if (!EqualsIgnoreCase(words->front(), "#!lua")) {
    return errors::Invalid(Cat("Engine '", words->front().substr(2), "' not found"));
  }
  return *std::move(name);
}

bool IsFunctionName(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

std::map<std::string, std::string> FunctionStore::List() const {
  std::map<std::string, std::string> libraries;
  const std::string prefix(kLibraryPrefix);
  store::Cursor rows(
      edit_, {store::Family::kSystem, store::kSharedTable, prefix, store::PrefixEnd(prefix)});
  while (rows.Next()) libraries.emplace(rows.suffix().substr(prefix.size()), rows.value());
  return libraries;
}

std::optional<std::string> FunctionStore::Find(std::string_view name) const {
  const Blob source = edit_.Get(SharedRow(Cat(kLibraryPrefix, name)));
  if (!source) return std::nullopt;
  return std::string(source.view());
}

Blob FunctionStore::Version() const { return edit_.Get(VersionRow()); }

void FunctionStore::Put(std::string_view name, std::string_view source) {
  edit_.Put(SharedRow(Cat(kLibraryPrefix, name)), Blob(source));
  ChangeVersion();
}

bool FunctionStore::Erase(std::string_view name) {
  const std::string suffix = Cat(kLibraryPrefix, name);
  if (!edit_.Get(SharedRow(suffix))) return false;
  edit_.Delete(SharedRow(suffix));
  ChangeVersion();
  return true;
}

void FunctionStore::Clear() {
  for (const auto& [name, source] : List()) Erase(name);
}

// Random, because a counter would repeat after a rollback.
void FunctionStore::ChangeVersion() { edit_.Put(VersionRow(), Blob(Big64(RandomBits()).view())); }

}  // namespace scoria
