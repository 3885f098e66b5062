#include "scoria/sorting.h"

#include <algorithm>

#include "types/collect.h"
#include "types/hash_value.h"
#include "types/list_value.h"
#include "types/replacement.h"
#include "types/score_entry.h"
#include "types/set_value.h"
#include "types/sorted_set_value.h"
#include "types/sorter.h"
#include "types/string_value.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria {
namespace {

using store::Type;
using OptionalString = std::optional<std::string>;
using ResultVisitor = absl::FunctionRef<bool(std::optional<std::string_view>)>;

bool NamesKeys(std::string_view pattern) { return pattern.find('*') != std::string_view::npos; }

OptionalString Resolve(Edit& edit, std::string_view pattern, std::string_view element) {
  if (pattern == "#") return std::string(element);
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return std::nullopt;
  const std::string_view tail = pattern.substr(star + 1);
  const size_t arrow = tail.find("->");
  const bool in_hash = arrow != std::string_view::npos && arrow + 2 < tail.size();
  const std::string key =
      Cat(pattern.substr(0, star), element, in_hash ? tail.substr(0, arrow) : tail);
  if (in_hash) {
    const absl::StatusOr<HashValue> hash = HashValue::OpenToFind(edit, key);
    const auto field = hash.ok() ? hash->Find(tail.substr(arrow + 2)) : std::nullopt;
    return field ? OptionalString(field->value) : std::nullopt;
  }
  const absl::StatusOr<StringValue> text = StringValue::Open(edit, key);
  return text.ok() && text->exists() ? OptionalString(text->Read(0, text->size())) : std::nullopt;
}

// Keeps byte order, and ends the text so that it is not the start of another.
void AppendTerminated(std::string& sort_key, std::string_view text) {
  for (const char byte : text) {
    sort_key += byte;
    if (byte == '\0') sort_key += '\1';
  }
  sort_key.append(2, '\0');
}

// Bytes whose order is the order of the result. nullopt if the weight should be a number and is
// not.
std::optional<std::string> SortKey(Edit& edit, std::string_view element,
                                   const SortOptions& options) {
  const OptionalString found = options.by ? Resolve(edit, *options.by, element) : std::nullopt;
  const std::optional<std::string_view> weight =
      options.by ? std::optional<std::string_view>(found) : element;
  std::string sort_key;
  if (options.alphabetic) {
    sort_key += weight ? '\1' : '\0';
    AppendTerminated(sort_key, weight.value_or(""));
  } else {
    const std::optional<double> score = weight ? ParseDouble(*weight) : 0;
    if (!score) return std::nullopt;
    AppendBig64(sort_key, EncodeScore(*score));
    AppendTerminated(sort_key, element);
  }
  if (options.descending) {
    for (char& byte : sort_key) byte = static_cast<char>(~byte);
  }
  return sort_key;
}

// Visits a collection in its stored order, after `skip` elements. A set has no reverse.
void WalkElements(const Entry& entry, uint64_t skip, bool reverse, Visitor visit) {
  if (entry.header().type == Type::kList) {
    const ListValue list(entry);
    if (skip >= list.size()) return;
    list.Walk(reverse ? ListEnd::kRight : ListEnd::kLeft, skip, list.size() - skip, visit);
  } else if (entry.header().type == Type::kZSet) {
    const SortedSetValue set(entry);
    if (skip >= set.size()) return;
    set.Walk({reverse ? 0 : skip, set.size() - skip}, reverse,
             [&](std::string_view member, double) { return visit(member); });
  } else {
    uint64_t passed = 0;
    ValueOrRaise(SetValue::Open(entry)).ForEach([&](const Member& member) {
      return passed++ < skip || visit(member.name);
    });
  }
}

// Visits the elements in sorted order, after `options.offset` of them.
absl::Status WalkSorted(const Entry& entry, const SortOptions& options, Visitor visit) {
  uint64_t wanted = 0;
  if (!options.count || __builtin_add_overflow(options.offset, *options.count, &wanted)) {
    wanted = std::numeric_limits<uint64_t>::max();
  }
  Sorter sorter(entry.edit(), wanted);
  bool numbers = true;
  WalkElements(entry, 0, /*reverse=*/false, [&](std::string_view element) {
    std::optional<std::string> sort_key = SortKey(entry.edit(), element, options);
    numbers = sort_key.has_value();
    if (sort_key) sorter.Add(*std::move(sort_key), element);
    return numbers;
  });
  if (!numbers) return errors::Invalid("One or more scores can't be converted into double");
  uint64_t passed = 0;
  sorter.Drain(
      [&](std::string_view element) { return passed++ < options.offset || visit(element); });
  return absl::OkStatus();
}

absl::Status SortElements(Edit& edit, std::string_view key, SortOptions options, bool stores,
                          ResultVisitor visit) {
  const Entry entry(edit, key);
  if (!entry.exists()) return absl::OkStatus();
  const Type type = entry.header().type;
  if (type != Type::kList && type != Type::kSet && type != Type::kZSet) return errors::WrongType();

  uint64_t emitted = 0;
  const auto emit = [&](std::string_view element) {
    if (options.count == emitted++) return false;
    if (options.get.empty()) return visit(element);
    edit.Charge(options.get.size());
    return std::ranges::all_of(options.get, [&](std::string_view pattern) {
      return visit(Resolve(edit, pattern, element));
    });
  };
  if (options.by && !NamesKeys(*options.by)) {
    if (type != Type::kSet || !stores) {
      WalkElements(entry, options.offset, options.descending, emit);
      return absl::OkStatus();
    }
    // What is stored must not depend on the order that a set happens to have.
    options.by.reset();
    options.alphabetic = true;
  }
  return WalkSorted(entry, options, emit);
}

}  // namespace

bool SortOptions::ReadsOtherKeys() const {
  return NamesKeys(by.value_or("")) || std::ranges::any_of(get, NamesKeys);
}

absl::StatusOr<std::vector<OptionalString>> Sorting::Sort(std::string_view key,
                                                          const SortOptions& options) {
  return CollectOptionalStrings([&](ResultVisitor visit) { return SortEach(key, options, visit); });
}

absl::Status Sorting::SortEach(std::string_view key, const SortOptions& options,
                               ResultVisitor visit) {
  return Run(context_, {.keys = {&key, 1}, .everything = options.ReadsOtherKeys()},
             [&](Edit& edit) { return SortElements(edit, key, options, /*stores=*/false, visit); });
}

absl::StatusOr<uint64_t> Sorting::SortStore(std::string_view target, std::string_view key,
                                            const SortOptions& options) {
  const std::string_view keys[] = {target, key};
  const store::Scope scope{.keys = keys, .writes = true, .everything = options.ReadsOtherKeys()};
  return RunFor(context_, scope, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    ListBuilder list(edit);
    SCORIA_RETURN_IF_ERROR(SortElements(edit, key, options, /*stores=*/true,
                                        [&](std::optional<std::string_view> item) {
                                          list.Append(item.value_or(""));
                                          return true;
                                        }));
    const uint64_t size = list.size();
    Entry entry(edit, target);
    const Replacement replacement(entry);
    list.SaveTo(entry, /*deadline=*/0);
    replacement.Notify(EventClass::kList, "sortstore");
    return size;
  });
}

}  // namespace scoria
