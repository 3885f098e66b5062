#pragma once

#include <string>

// The pages of the manual that come from tables, in Markdown.
namespace scoria::server {

// docs/commands.md
std::string CommandsPage();
// docs/settings.md
std::string SettingsPage();

}  // namespace scoria::server
