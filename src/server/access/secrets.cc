#include "server/access/secrets.h"

#include "server/config/settings.h"
#include "util/text.h"

namespace scoria::server {
namespace {

bool IsPublicSetting(std::string_view name) {
  const Setting* const setting = FindSetting(name);
  return setting != nullptr && !setting->Has(Setting::kSecret);
}

// Commands that failed are shown too, so a word is hidden unless it is known to be harmless.
bool MayBeSecret(std::string_view name, Names words, size_t position) {
  if (name == "auth") return position >= 1;
  if (name == "acl|setuser") return position >= 2;
  if (name == "acl|dryrun") return position >= 4;
  if (name == "hello") {
    if (position == 1) return words[1] != "2" && words[1] != "3" && words.size() > 2;
    return position >= 2 && !(position == 2 && EqualsIgnoreCase(words[2], "AUTH")) &&
           !(words.size() == 4 && EqualsIgnoreCase(words[2], "SETNAME"));
  }
  if (name == "config|set" && position >= 2) {
    return position % 2 == 0 ? FindSetting(words[position]) == nullptr
                             : !IsPublicSetting(words[position - 1]);
  }
  return false;
}

}  // namespace

std::string_view ShownWord(const commands::CommandSpec& spec, Names words, size_t position) {
  return MayBeSecret(spec.name, words, position) ? "(redacted)" : words[position];
}

}  // namespace scoria::server
