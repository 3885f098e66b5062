#pragma once

#include "absl/container/inlined_vector.h"
#include "commands/spec.h"

namespace scoria::server {

// A key of a command, and the permissions that it needs. A command that learns only whether a key
// exists, or how large it is, needs neither, though some pattern must match the key.
struct KeyUse {
  std::string_view key;
  bool read;
  bool write;
};

struct KeyUses {
  absl::InlinedVector<KeyUse, 16> named;
  // The option by which SORT may also read any other key, if it has one.
  std::string_view pattern_option;
};

KeyUses KeyUsesOf(const commands::CommandSpec& spec, Names words);
// What the key at `position` among a command's keys needs, whatever the options are.
KeyUse UsualKeyUse(const commands::CommandSpec& spec, size_t position);

}  // namespace scoria::server
