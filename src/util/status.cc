#include "util/status.h"

#include "util/text.h"

namespace scoria {

void Raise(absl::Status status) { throw Fault(std::move(status)); }

void RaiseDamaged(std::string_view what) {
  Raise(absl::DataLossError(Cat("stored data is damaged: ", what)));
}

absl::Status WouldBlock() { return {absl::StatusCode::kUnimplemented, ""}; }

}  // namespace scoria
