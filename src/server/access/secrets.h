#pragma once

#include "commands/spec.h"

namespace scoria::server {

// The word at `position` as SLOWLOG and MONITOR may show it: "(redacted)" if it may be a password.
std::string_view ShownWord(const commands::CommandSpec& spec, Names words, size_t position);

}  // namespace scoria::server
