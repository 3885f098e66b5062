#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "allocator.h"
#include "scoria/db.h"
#include "subcommand.h"
#include "util/numbers.h"

namespace scoria::tool {

void DatabaseFlags::AddTo(CLI::App& app) {
  app.add_option("--dir", dir, "The database directory")->required()->type_name("DIR");
  const auto set_memory = [this](const std::string& text) {
    const std::optional<uint64_t> bytes = ParseSize(text);
    if (!bytes) throw CLI::ValidationError("--memory", "give a size such as 512mb or 2GB");
    options.memory = *bytes;
    TuneAllocator(options.memory);
  };
  app.add_option_function<std::string>("--memory", set_memory, "The budget for caches and buffers")
      ->type_name("SIZE")
      ->default_str("1gb");
}

absl::StatusOr<std::unique_ptr<Db>> DatabaseFlags::OpenExisting() const {
  Options existing = options;
  existing.create_if_missing = false;
  return Db::Open(dir, std::move(existing));
}

namespace {

int Main(int argc, char** argv) {
  CLI::App app("scoria: a persistent database with Redis's data types.", "scoria");
  app.set_version_flag("--version", SCORIA_VERSION);
  app.require_subcommand(1);
  std::map<const CLI::App*, Action> actions;
  const auto add = [&](const std::string& name, Action (*define)(CLI::App&)) {
    CLI::App& subcommand = *app.add_subcommand(name);
    actions[&subcommand] = define(subcommand);
  };
  add("serve", DefineServe);
  add("dump", DefineDump);
  add("restore", DefineRestore);
  add("cli", DefineCli);
  add("stats", DefineStats);
  add("backup", DefineBackup);
  add("compact", DefineCompact);
  add("check", DefineCheck);
  add("manual", DefineManual);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 1;
  }
  const absl::Status status = actions.at(app.get_subcommands().front())();
  if (!status.ok()) std::cerr << "scoria: " << status.message() << '\n';
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace scoria::tool

int main(int argc, char** argv) {
  try {
    return scoria::tool::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "scoria: " << error.what() << '\n';
    return 1;
  }
}
