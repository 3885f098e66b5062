#include <CLI/CLI.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "api/census.h"
#include "progress.h"
#include "subcommand.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

using Amount = Census::Amount;
using Json = nlohmann::ordered_json;

constexpr size_t kMaxTop = 10'000;
constexpr size_t kMaxShownName = 40;
constexpr uint64_t kBarWidth = 20;

struct Flags {
  DatabaseFlags database;
  CensusOptions census;
  bool json = false;
};

// Titled groups of rows in shared columns. A bar shows a row's share of all bytes.
class Table {
 public:
  void Begin(std::string title) { groups_.push_back({std::move(title), {}}); }
  void Add(const std::string& label, const Amount& amount) {
    if (amount.keys == 0) return;
    width_ = std::max(width_, label.size() + 2);
    groups_.back().rows.emplace_back("  " + label, amount);
  }

  void Print(const Amount& total) const {
    const int width = static_cast<int>(width_);
    for (const auto& [title, rows] : groups_) {
      if (rows.empty()) continue;
      std::cout << absl::StrFormat("\n%-*s %12s %10s %6s\n", width, title, "keys", "size", "share");
      for (const auto& [label, amount] : rows) {
        const double share = static_cast<double>(amount.bytes) / static_cast<double>(total.bytes);
        const std::string count = FormatCount(amount.keys, "key");
        const std::string bar(std::lround(share * kBarWidth), '#');
        std::cout << absl::StrFormat("%-*s %12s %10s %5.1f%%%s\n", width, label,
                                     count.substr(0, count.find(' ')), FormatBytes(amount.bytes),
                                     100 * share, bar.empty() ? "" : "  " + bar);
      }
    }
  }

 private:
  struct Group {
    std::string title;
    std::vector<std::pair<std::string, Amount>> rows;
  };

  std::vector<Group> groups_;
  size_t width_ = 16;
};

std::string Label(const Census::Named& named) {
  std::string_view shown = std::string_view(named.name).substr(0, kMaxShownName);
  while (Quoted(shown).size() > kMaxShownName) shown.remove_suffix(1);
  return Cat(named.type.empty() ? "" : absl::StrFormat("%-7s", ToAbsl(named.type)), Quoted(shown),
             shown.size() < named.name.size() ? "..." : "",
             named.db == 0 ? "" : Cat(" in db ", named.db));
}

void PrintTable(const Census& census) {
  std::cout << FormatCount(census.total.keys, "key") << ", " << FormatBytes(census.total.bytes)
            << " before compression\n";
  Table table;
  table.Begin("Database");
  for (size_t db = 0; db < census.databases.size(); ++db) table.Add(Cat(db), census.databases[db]);
  table.Begin("Type");
  for (size_t type = 0; type < census.types.size(); ++type) {
    table.Add(std::string(Census::kTypes[type]), census.types[type]);
  }
  table.Begin("Prefix");
  for (const Census::Named& prefix : census.prefixes) table.Add(Label(prefix), prefix.amount);
  table.Add("other prefixes", census.other_prefixes);
  table.Add("no prefix", census.no_prefix);
  table.Begin("Largest keys");
  for (const Census::Named& key : census.largest) table.Add(Label(key), key.amount);
  table.Begin("Expires");
  for (size_t span = 0; span < Census::kSpans.size(); ++span) {
    const std::string_view name = Census::kSpans[span].name;
    table.Add(Cat(name == "hour" ? "within an " : "within a ", name), census.expiring_within[span]);
  }
  table.Add("later", census.expiring_later);
  table.Add("never", census.never_expiring);
  table.Print(census.total);
}

Json ToJson(const Amount& amount) { return {{"keys", amount.keys}, {"bytes", amount.bytes}}; }

// A name that is not UTF-8 is in base 64, as in a dump.
Json ToJson(const Census::Named& named) {
  Json row = {{"db", named.db}, {"name", named.name}};
  try {
    row.dump();
  } catch (const Json::type_error&) {
    row["name"] = {{"base64", absl::Base64Escape(named.name)}};
  }
  if (!named.type.empty()) row["type"] = named.type;
  row.update(ToJson(named.amount));
  return row;
}

void PrintJson(const Census& census) {
  Json all = ToJson(census.total);
  all["databases"] = Json::object();
  for (size_t db = 0; db < census.databases.size(); ++db) {
    if (census.databases[db].keys != 0) all["databases"][Cat(db)] = ToJson(census.databases[db]);
  }
  for (size_t type = 0; type < census.types.size(); ++type) {
    all["types"][std::string(Census::kTypes[type])] = ToJson(census.types[type]);
  }
  all["prefixes"] = all["largest"] = Json::array();
  for (const Census::Named& prefix : census.prefixes) all["prefixes"].push_back(ToJson(prefix));
  for (const Census::Named& key : census.largest) all["largest"].push_back(ToJson(key));
  all["other_prefixes"] = ToJson(census.other_prefixes);
  all["no_prefix"] = ToJson(census.no_prefix);
  for (size_t span = 0; span < Census::kSpans.size(); ++span) {
    all["expiry"][std::string(Census::kSpans[span].name)] = ToJson(census.expiring_within[span]);
  }
  all["expiry"]["later"] = ToJson(census.expiring_later);
  all["expiry"]["never"] = ToJson(census.never_expiring);
  std::cout << all.dump(2) << '\n';
}

absl::StatusOr<Census> Count(const Flags& flags) {
  SCORIA_ASSIGN_OR_RETURN(const std::unique_ptr<Db> db, flags.database.OpenExisting());
  Progress progress("counting", Progress::Unit::kKeys);
  CensusOptions options = flags.census;
  options.progress = std::bind_front(&Progress::Update, &progress);
  return TakeCensus(*db, options);
}

absl::Status RunStats(const Flags& flags) {
  SCORIA_ASSIGN_OR_RETURN(const Census census, Count(flags));
  (flags.json ? PrintJson : PrintTable)(census);
  return std::cout.flush() ? absl::OkStatus() : absl::UnavailableError("cannot write the figures");
}

}  // namespace

Action DefineStats(CLI::App& app) {
  auto flags = std::make_shared<Flags>();
  app.description("Show what takes the space: by type, prefix, key and expiry");
  app.footer(
      "Examples:\n"
      "  scoria stats --dir data\n"
      "  scoria stats --dir data --separator / --top 50 --json | jq .prefixes");
  flags->database.AddTo(app);
  app.add_flag("--json", flags->json, "Print JSON instead of a table");
  app.add_option("--separator", flags->census.separator, "What ends a key's prefix")
      ->capture_default_str();
  app.add_option("--top", flags->census.top, "How many prefixes and keys to name")
      ->check(CLI::Range(size_t{0}, kMaxTop))
      ->capture_default_str();
  return [flags] { return RunStats(*flags); };
}

}  // namespace scoria::tool
