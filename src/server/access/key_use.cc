#include "server/access/key_use.h"

#include <algorithm>

#include "util/text.h"

namespace scoria::server {
namespace {

using commands::CommandSpec;
using enum commands::Flag;

struct Need {
  bool read;
  bool write;
};
constexpr Need kMatch{false, false};
constexpr Need kReads{true, false};
constexpr Need kWrites{false, true};
constexpr Need kBoth{true, true};

struct Needs {
  Need first;
  Need others;
};

Needs NeedsOf(const CommandSpec& spec) {
  if (spec.Has(kGlances)) return {kMatch, kMatch};
  if (spec.Has(kRunsScript) && spec.CountsAsWrite()) return {kBoth, kBoth};
  if (!spec.Has(kWrite) || spec.Has(kAsReader)) return {kReads, kReads};
  if (spec.Has(kCopies)) return {kReads, kWrites};
  if (spec.Has(kMoves)) return {kBoth, kWrites};
  const Need written = spec.Has(kBlind) ? kWrites : kBoth;
  return {written, spec.Has(kStore) ? kReads : written};
}

bool HasAnyOf(Names words, std::initializer_list<std::string_view> options) {
  return std::ranges::find_first_of(words, options, EqualsIgnoreCase) != words.end();
}

// Steps over the options' values as SORT does, so that a value is not taken for an option.
std::string_view PatternOptionOfSort(Names words) {
  for (size_t at = 2; at + 1 < words.size(); ++at) {
    const std::string option = Uppercase(words[at]);
    if (option == "GET") return "GET";
    if (option == "BY" && words[at + 1].find('*') != std::string_view::npos) return "BY";
    if (option == "BY" || option == "STORE") ++at;
  }
  return {};
}

}  // namespace

KeyUses KeyUsesOf(const CommandSpec& spec, Names words) {
  commands::KeyList keys;
  KeyUses uses;
  spec.keys.Collect(words, keys);
  if (spec.name.starts_with("sort")) uses.pattern_option = PatternOptionOfSort(words);
  Needs needs = NeedsOf(spec);
  if (spec.name == "set") {
    // A condition on the old value tells of it, as GET does.
    needs.first.read = HasAnyOf(words.subspan(3), {"GET", "IFEQ", "IFNE", "IFDEQ", "IFDNE"});
  } else if (spec.name == "bitfield") {
    needs.first.write = HasAnyOf(words.subspan(2), {"SET", "INCRBY"});
  }
  for (const std::string_view key : keys) {
    const Need need = uses.named.empty() ? needs.first : needs.others;
    uses.named.push_back({key, need.read, need.write});
  }
  return uses;
}

KeyUse UsualKeyUse(const CommandSpec& spec, size_t position) {
  const Needs needs = NeedsOf(spec);
  const Need need = position == 0 ? needs.first : needs.others;
  return {{}, need.read, need.write};
}

}  // namespace scoria::server
