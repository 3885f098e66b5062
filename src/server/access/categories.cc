#include "server/access/categories.h"

#include <algorithm>

#include "util/text.h"

namespace scoria::server {
namespace {

using Command = commands::CommandTable::Command;
using enum commands::Flag;

struct Exception {
  std::string_view category;
  bool included;
  // Each name has a space on both sides.
  std::string_view commands;
};

// Where Redis's categories do not follow from a command's group and flags here. Rules that were
// written for Redis have to grant exactly what they grant there.
constexpr Exception kExceptions[] = {
    {"keyspace", true, " dbsize flushall flushdb swapdb "},
    {"keyspace", false, " sort sort_ro wait waitaof "},
    {"list", true, " sort sort_ro "},
    {"set", true, " sort sort_ro "},
    {"sortedset", true, " sort sort_ro "},
    {"connection", true,
     " command command|count command|docs command|getkeys command|getkeysandflags command|help"
     " command|info command|list wait waitaof "},
    {"pubsub", false, " pubsub|help "},
};

std::string_view CategoryOfGroup(std::string_view group) {
  if (group == "generic") return "keyspace";
  if (group == "sorted-set") return "sortedset";
  return group == "transactions" ? "transaction" : group;
}

}  // namespace

std::optional<size_t> FindCategory(std::string_view name) {
  const auto* found = std::ranges::find(kCategoryNames, Lowercase(name));
  if (found == kCategoryNames.end()) return std::nullopt;
  return found - kCategoryNames.begin();
}

Categories CategoriesOf(const Command& command) {
  const commands::CommandSpec& spec = *command.spec;
  Categories categories;
  const auto put = [&](std::string_view name, bool included) {
    if (const std::optional<size_t> index = FindCategory(name)) categories[*index] = included;
  };
  put(CategoryOfGroup(command.group), spec.run != nullptr);
  put("read", spec.Has(kRead) && !spec.Has(kWrite));
  put("write", spec.Has(kWrite));
  put("admin", spec.Has(kAdmin));
  put("dangerous", spec.Has(kAdmin | kDangerous));
  put("blocking", spec.Has(kBlocking));
  put("fast", spec.Has(kFast) && spec.name.find('|') == std::string_view::npos);
  const std::string name = Cat(" ", spec.name, " ");
  for (const Exception& exception : kExceptions) {
    if (exception.commands.find(name) != std::string_view::npos) {
      put(exception.category, exception.included);
    }
  }
  put("slow", !categories[*FindCategory("fast")]);
  return categories;
}

bool InCategory(const Command& command, std::string_view category) {
  return CategoriesOf(command)[FindCategory(category).value()];
}

}  // namespace scoria::server
