#include <CLI/CLI.hpp>
#include <iostream>

#include "server/manual/pages.h"
#include "subcommand.h"

namespace scoria::tool {

Action DefineManual(CLI::App& app) {
  auto page = std::make_shared<std::string>();
  app.description("Print the reference of commands or of settings, in Markdown");
  app.footer("Example:\n  scoria manual commands > docs/commands.md");
  app.add_option("page", *page, "Which one")
      ->required()
      ->check(CLI::IsMember({"commands", "settings"}));
  return [page] {
    std::cout << (*page == "commands" ? server::CommandsPage() : server::SettingsPage());
    return std::cout.flush() ? absl::OkStatus() : absl::UnavailableError("cannot write the page");
  };
}

}  // namespace scoria::tool
