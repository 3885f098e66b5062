#pragma once

#include <string>

#include "scoria/dump.h"
#include "subcommand.h"

// What `scoria dump` and `scoria restore` share.
namespace scoria::tool {

// --db and --match.
void AddSelectionFlags(CLI::App& app, KeySelection& only);

// As "12 keys and 1 function library".
std::string DescribeContents(uint64_t keys, uint64_t libraries);

}  // namespace scoria::tool
