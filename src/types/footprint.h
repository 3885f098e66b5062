#pragma once

#include <optional>
#include <string_view>

#include "absl/status/statusor.h"
#include "types/context.h"

// How a key is stored. Each gives nullopt for a missing key.
namespace scoria {

// Redis's name for the nearest of its encodings: a compact one while the value is packed in its key
// record, and a general one once it has rows of its own.
absl::StatusOr<std::optional<std::string_view>> EncodingOf(const Context& context,
                                                           std::string_view key);

// The bytes of the key's rows before compression. Reads at most `samples` rows of each kind, and
// estimates the rest from those.
absl::StatusOr<std::optional<uint64_t>> BytesOf(const Context& context, std::string_view key,
                                                uint64_t samples);

}  // namespace scoria
