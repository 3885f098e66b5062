#pragma once

#include <exception>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

#define SCORIA_RETURN_IF_ERROR(expression)                                \
  do {                                                                    \
    if (absl::Status scoria_status = (expression); !scoria_status.ok()) { \
      return scoria_status;                                               \
    }                                                                     \
  } while (false)

#define SCORIA_ASSIGN_OR_RETURN(target, expression) \
  SCORIA_ASSIGN_OR_RETURN_AS(SCORIA_PASTE(scoria_result_, __LINE__), target, expression)

#define SCORIA_ASSIGN_OR_RETURN_AS(result, target, expression) \
  auto result = (expression);                                  \
  if (!result.ok()) return std::move(result).status();         \
  target = *std::move(result)

#define SCORIA_PASTE(a, b) SCORIA_PASTE_EXPANDED(a, b)
#define SCORIA_PASTE_EXPANDED(a, b) a##b

namespace scoria {

// Abandons an operation for a reason that no command can act on: an I/O error, damaged data, a
// limit, or a wait that the thread may not make. It never crosses the public API: Run() rolls the
// edit back and returns the status.
class Fault : public std::exception {
 public:
  explicit Fault(absl::Status status) : status_(std::move(status)) {}
  const absl::Status& status() const { return status_; }
  const char* what() const noexcept override { return "scoria::Fault"; }

 private:
  absl::Status status_;
};

[[noreturn]] void Raise(absl::Status status);
// Raises DataLoss. `what` names the structure that did not decode.
[[noreturn]] void RaiseDamaged(std::string_view what);

inline void RaiseIfError(const absl::Status& status) {
  if (!status.ok()) Raise(status);
}

template <class T>
T ValueOrRaise(absl::StatusOr<T> result) {
  RaiseIfError(result.status());
  return *std::move(result);
}

// The work has to wait or run long, and must be run again on a thread that may block.
absl::Status WouldBlock();
inline bool IsWouldBlock(const absl::Status& status) {
  return status.code() == absl::StatusCode::kUnimplemented;
}

inline std::string_view MessageOf(const absl::Status& status) {
  return {status.message().data(), status.message().size()};
}

}  // namespace scoria
