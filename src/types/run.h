#pragma once

#include <type_traits>

#include "scoria/common.h"
#include "store/entry.h"
#include "types/context.h"
#include "util/status.h"

// How every typed method reaches the store. Locking, transactions, leaving the event loop,
// snapshots and waiting for the log are all settled here, so a method's body holds only its
// meaning.
namespace scoria {

using store::Edit;
using store::Entry;
using store::EventClass;
using store::Millis;

// Runs `body` in an edit: the context's open one, under a savepoint, or else a new one that it
// commits. If `body` fails or raises a Fault, nothing that it staged is kept. Of `scope`, only
// `keys`, `writes` and `everything` are read.
absl::Status Run(const Context& context, store::Scope scope,
                 absl::FunctionRef<absl::Status(Edit&)> body);

// Run() for a body that returns a Status or a StatusOr.
template <class Body>
std::invoke_result_t<Body&, Edit&> RunFor(const Context& context, const store::Scope& scope,
                                          Body&& body) {
  using Result = std::invoke_result_t<Body&, Edit&>;
  if constexpr (std::is_same_v<Result, absl::Status>) {
    return Run(context, scope, body);
  } else {
    Result result;
    absl::Status status = Run(context, scope, [&](Edit& edit) {
      result = body(edit);
      return result.status();
    });
    if (!status.ok()) result = std::move(status);
    return result;
  }
}

template <class Body>
auto Read(const Context& context, Names keys, Body&& body) {
  return RunFor(context, {.keys = keys}, body);
}

template <class Body>
auto Write(const Context& context, Names keys, Body&& body) {
  return RunFor(context, {.keys = keys, .writes = true}, body);
}

template <class Body>
auto ReadEverything(const Context& context, Body&& body) {
  return RunFor(context, {.everything = true}, body);
}

template <class Body>
auto WriteEverything(const Context& context, Body&& body) {
  return RunFor(context, {.writes = true, .everything = true}, body);
}

}  // namespace scoria
