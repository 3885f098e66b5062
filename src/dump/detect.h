#pragma once

#include "dump/bytes_io.h"

namespace scoria::dump {

enum class Content {
  kNative,
  kRdb,
  // An RDB that starts an AOF: commands may follow it.
  kAofPreamble,
  kJsonLines,
  kCommands,
};

// Tells what `input` holds from its first bytes, and takes none but a byte-order mark. Rejects what
// is none of these. Empty input counts as commands.
Content Detect(Input& input);

}  // namespace scoria::dump
