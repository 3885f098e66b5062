#include "server/manual/pages.h"

#include <map>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "commands/table.h"
#include "server/config/foreign_settings.h"
#include "server/config/settings.h"
#include "server/server_commands.h"
#include "server/version.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using commands::CommandTable;

// Commands of Redis that may be missing from the table. One that is in it is not listed as absent.
constexpr std::pair<std::string_view, std::string_view> kPerhapsAbsent[] = {
    {"Replication", "failover psync replconf replicaof slaveof sync"},
    {"Cluster", "asking cluster migrate readonly readwrite restore-asking trimslots"},
    {"Arrays",
     "arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget "
     "armset arnext arop arring arscan arseek arset"},
    {"Modules, and vector sets",
     "module vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr "
     "vsim"},
    {"Debugging",
     "hotkeys lolwut memory|doctor memory|malloc-stats memory|purge memory|stats pfdebug "
     "pfselftest"},
};

std::string Row(std::initializer_list<std::string_view> cells) {
  std::string row = "|";
  for (const std::string_view cell : cells) {
    row += Cat(" ", absl::StrReplaceAll(ToAbsl(cell), {{"|", "\\|"}}), cell.empty() ? "|" : " |");
  }
  return row + "\n";
}

std::string Header(std::initializer_list<std::string_view> titles) {
  std::string text = Row(titles) + "|";
  for (size_t column = 0; column < titles.size(); ++column) text += " --- |";
  return text + "\n";
}

std::string Code(std::string_view text) { return text.empty() ? "" : Cat("`", text, "`"); }

std::string Spelled(std::string_view name) {
  return absl::StrReplaceAll(Uppercase(name), {{"|", " "}});
}

std::string AbsentCommands(const CommandTable& table) {
  std::string text = "\n## Absent\n\nThese commands of Redis are unknown commands here.\n\n" +
                     Header({"Area", "Commands"});
  for (const auto& [area, names] : kPerhapsAbsent) {
    std::vector<std::string> absent;
    for (const absl::string_view name : absl::StrSplit(ToAbsl(names), ' ')) {
      if (table.Find(ToStd(name)) == nullptr) absent.push_back(Code(Spelled(ToStd(name))));
    }
    if (!absent.empty()) text += Row({area, absl::StrJoin(absent, ", ")});
  }
  return text;
}

std::string ForeignTable(ForeignSetting::Treatment treatment) {
  std::string text = Header({"Settings", "Value in effect", "Why"});
  for (const ForeignSetting& row : ForeignSettings()) {
    if (row.treatment != treatment) continue;
    const std::string names = Code(absl::StrReplaceAll(ToAbsl(row.names), {{" ", "`, `"}}));
    const std::string_view value = row.in_effect == "" ? "\"\"" : row.in_effect.value_or("");
    text += Row({names, Code(value), row.reason});
  }
  return text;
}

}  // namespace

std::string CommandsPage() {
  const CommandTable table(ServerGroups());
  std::map<std::string_view, std::string> rows;
  for (const CommandTable::Command& command : table.commands()) {
    const commands::CommandSpec& spec = *command.spec;
    if (spec.run == nullptr) continue;
    const std::string usage = Cat(Spelled(spec.name), spec.syntax.empty() ? "" : " ", spec.syntax);
    const bool embedded = CommandTable::Builtin().Find(spec.name) != nullptr;
    rows[command.group] +=
        Row({Code(usage) + (embedded ? "" : " †"), spec.summary, spec.cost, spec.differs});
  }
  std::string text = Cat(
      "# Commands\n\nA command replies as it does in Redis ", kRedisVersion,
      ", except as its last column says. Those marked † need a\nserver; the others also run "
      "through `Db::Execute`, apart from SELECT and those of transactions and\nsubscriptions, "
      "for which the library has [methods](embedding.md). `scoria manual commands` writes\nthis "
      "page from the command table.\n\n");
  for (const auto& [group, unused] : rows) text += Cat("[", group, "](#", group, ") · ");
  text += "[absent](#absent)\n";
  for (const auto& [group, lines] : rows) {
    text += Cat("\n## ", Uppercase(group.substr(0, 1)), group.substr(1), "\n\n",
                Header({"Command", "What it does", "Cost", "Unlike Redis"}), lines);
  }
  return text + AbsentCommands(table);
}

std::string SettingsPage() {
  std::string text =
      "# Settings\n\n"
      "Each setting is a line of the file given to `scoria serve --config`, a flag such as\n"
      "`--maxclients 500`, which overrides the file, and a name for `CONFIG GET`. `CONFIG SET` "
      "changes the\nlive ones. A size is in bytes, or has a unit as in `512mb`. "
      "[Operating](operating.md) describes the\nfile. `scoria manual settings` writes this page "
      "from the table of settings.\n\n" +
      Header({"Setting", "Value", "Default", "Live", "Meaning"});
  for (const Setting& setting : SettingTable()) {
    text += Row({Cat(Code(setting.name), setting.alias.empty() ? "" : " or ", Code(setting.alias)),
                 setting.Form(), Code(setting.Get({})), setting.Has(Setting::kLive) ? "yes" : "",
                 setting.help});
  }
  return Cat(
      text,
      "\n## Redis's settings that are refused\n\nTo ignore these would be unsafe. The server "
      "does not start if its file has one, unless with the\nvalue in effect.\n\n",
      ForeignTable(ForeignSetting::kRefused),
      "\n## Redis's settings that mean nothing here\n\nA file may have these, and the log "
      "says that they mean nothing. `CONFIG SET` says so in an error.\nThe value in effect "
      "passes without comment, and is what `CONFIG GET` shows.\n\n",
      ForeignTable(ForeignSetting::kIgnored));
}

}  // namespace scoria::server
