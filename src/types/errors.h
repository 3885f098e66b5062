#pragma once

#include <string_view>

#include "absl/status/status.h"

// Redis's error texts, where more than one file needs them. A reply gets the prefix "ERR" unless
// the text starts with a code of its own; see Reply::Error().
namespace scoria::errors {

// Bad input, in Redis's words.
absl::Status Invalid(std::string_view text);

absl::Status Syntax();
absl::Status WrongType();
absl::Status NoSuchKey();
absl::Status NotInteger();
absl::Status NotFloat();
absl::Status IncrementOverflow();
absl::Status IncrementNotFinite();
absl::Status DbIndexOutOfRange();
absl::Status StringTooLong();
// The dispatcher completes these two with the command's name.
absl::Status InvalidExpireTime();
absl::Status WrongArity();

}  // namespace scoria::errors
