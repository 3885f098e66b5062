#include "types/errors.h"

#include "scoria/common.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria {

bool IsWrongType(const absl::Status& status) { return MessageOf(status).starts_with("WRONGTYPE "); }

namespace errors {

absl::Status Invalid(std::string_view text) { return absl::InvalidArgumentError(ToAbsl(text)); }

absl::Status Syntax() { return Invalid("syntax error"); }

absl::Status WrongType() {
  return absl::FailedPreconditionError(
      "WRONGTYPE Operation against a key holding the wrong kind of value");
}

absl::Status NoSuchKey() { return absl::NotFoundError("no such key"); }
absl::Status NotInteger() { return Invalid("value is not an integer or out of range"); }
absl::Status NotFloat() { return Invalid("value is not a valid float"); }

absl::Status IncrementOverflow() {
  return absl::OutOfRangeError("increment or decrement would overflow");
}

absl::Status IncrementNotFinite() {
  return absl::OutOfRangeError("increment would produce NaN or Infinity");
}

absl::Status DbIndexOutOfRange() { return absl::OutOfRangeError("DB index is out of range"); }

absl::Status StringTooLong() {
  return absl::OutOfRangeError("string exceeds maximum allowed size (proto-max-bulk-len)");
}

absl::Status InvalidExpireTime() { return Invalid("invalid expire time"); }
absl::Status WrongArity() { return Invalid("wrong number of arguments"); }

}  // namespace errors
}  // namespace scoria
