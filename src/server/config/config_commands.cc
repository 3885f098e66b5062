#include <map>
#include <set>

#include "absl/strings/str_split.h"
#include "commands/help.h"
#include "server/admission.h"
#include "server/client.h"
#include "server/config/config_file.h"
#include "server/config/foreign_settings.h"
#include "server/server_commands.h"
#include "util/glob.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::Call;
using commands::CommandSpec;
using enum commands::Flag;

std::map<std::string_view, std::string> AllValues(const Settings& settings) {
  std::map<std::string_view, std::string> values;
  for (const Setting& setting : SettingTable()) {
    for (const std::string_view name : {setting.name, setting.alias}) {
      if (!name.empty()) values[name] = setting.Get(settings);
    }
  }
  for (const ForeignSetting& foreign : ForeignSettings()) {
    if (!foreign.in_effect) continue;
    for (const absl::string_view name : absl::StrSplit(ToAbsl(foreign.names), ' ')) {
      values[ToStd(name)] = *foreign.in_effect;
    }
  }
  return values;
}

absl::Status ConfigGet(Call& call) {
  const auto values = AllValues(*Shared::Of(call).settings());
  std::map<std::string_view, std::string_view> found;
  for (const std::string_view pattern : call.args.Rest()) {
    const std::string lower = Lowercase(pattern);
    for (const auto& [name, value] : values) {
      // A plain name comes back as it was spelled.
      if (GlobMatch(lower, name)) found[lower == name ? pattern : name] = value;
    }
  }
  call.reply.Map(found.size());
  for (const auto& [name, value] : found) {
    call.reply.Bulk(name);
    call.reply.Bulk(value);
  }
  return absl::OkStatus();
}

absl::Status SetOne(Settings& settings, std::string_view name, std::string_view value,
                    std::set<const Setting*>& changed) {
  const auto failed = [&](std::string_view cause) {
    return errors::Invalid(
        Cat("CONFIG SET failed (possibly related to argument '", name, "') - ", cause));
  };
  if (const Setting* setting = FindSetting(name)) {
    if (!setting->Has(Setting::kLive)) return failed("can't set immutable config");
    if (!changed.insert(setting).second) return failed("duplicate parameter");
    const absl::Status status = setting->Set(settings, value);
    if (!status.ok()) return failed(MessageOf(status));
    if (setting->name == "maxclients" && settings.maxclients > MostClientsForFileLimit()) {
      return failed(Cat("the limit on open files allows ", MostClientsForFileLimit(), " clients"));
    }
    return absl::OkStatus();
  }
  if (const ForeignSetting* foreign = FindForeignSetting(name)) {
    if (foreign->InEffect(value)) return absl::OkStatus();
    return failed(Cat("it means nothing here: ", foreign->reason));
  }
  return errors::Invalid(
      Cat("Unknown option or number of arguments for CONFIG SET - '", name, "'"));
}

absl::Status ConfigSet(Call& call) {
  if (call.args.left() % 2 != 0) return errors::Syntax();
  Shared& shared = Shared::Of(call);
  const std::lock_guard lock(shared.administration);
  Settings settings = *shared.settings();
  std::set<const Setting*> changed;
  for (const auto& [name, value] : call.args.Pairs(call.args.left())) {
    SCORIA_RETURN_IF_ERROR(SetOne(settings, name, value, changed));
  }
  if (changed.contains(FindSetting("requirepass"))) {
    shared.users.RequirePassword(settings.requirepass);
  }
  shared.changed_settings.merge(changed);
  shared.Configure(std::move(settings));
  return call.Ok();
}

absl::Status ConfigRewrite(Call& call) {
  Shared& shared = Shared::Of(call);
  const std::lock_guard lock(shared.administration);
  const std::shared_ptr<const Settings> settings = shared.settings();
  if (settings->config_file.empty()) {
    return errors::Invalid("The server is running without a config file");
  }
  // The default user's line holds the password's hash, which makes `requirepass` redundant.
  const bool with_users = settings->aclfile.empty() && shared.users.edited();
  const Setting* const redundant = with_users ? FindSetting("requirepass") : nullptr;
  std::vector<std::string> lines;
  for (const Setting* setting : shared.changed_settings) {
    if (setting == redundant) continue;
    lines.push_back(ConfigLine({std::string(setting->name), setting->Get(*settings)}));
  }
  if (with_users) std::ranges::copy(shared.users.Lines(), std::back_inserter(lines));
  const auto is_stale = [&](std::string_view name) {
    const Setting* const setting = FindSetting(name);
    if (setting == nullptr) return with_users && name == "user";
    return setting == redundant || shared.changed_settings.contains(setting);
  };
  return call.Ok(RewriteConfigFile(settings->config_file, settings->dir, is_stale, lines));
}

absl::Status ConfigResetStat(Call& call) {
  Shared::Of(call).stats.Reset();
  return call.Ok();
}

constexpr uint32_t kConfigures = kAdmin | kNoScript;

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"config", -2, 0, {}, nullptr, "subcommand", "Reads and changes the settings."},
    {"config|get", -3, kConfigures, {}, ConfigGet, "pattern [pattern ...]",
     "Returns the settings whose names match.", "O(settings)",
     "Most of Redis's settings that mean nothing here are left out."},
    {"config|set", -4, kConfigures | kWaits, {}, ConfigSet, "name value [name value ...]",
     "Changes all of the settings, or none.", "O(settings)",
     "Paths, addresses, TLS and the memory budget are fixed at start. A setting that means nothing "
     "here is an error that says so."},
    {"config|rewrite", 2, kConfigures | kWaits, {}, ConfigRewrite, "",
     "Saves what CONFIG SET and ACL have changed to the configuration file.", "O(file)",
     "The file must be inside the database directory. Flags are not saved."},
    {"config|resetstat", 2, kConfigures | kWaits, {}, ConfigResetStat, "", "Zeroes the counters of INFO."},
    commands::HelpRow("config|help"),
};
// clang-format on

}  // namespace

commands::CommandGroup ConfigCommands() { return {"server", kCommands}; }

}  // namespace scoria::server
