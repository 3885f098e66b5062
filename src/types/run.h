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

// While it lives, a call on `scope` may be inside its caller's visitor, with a value open. Run()
// then refuses, in the same edit, what would change that value or see it half changed.
class Visit {
 public:
  Visit(const Edit& edit, const store::Scope& scope);
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();

  static absl::Status Admit(const Edit& edit, const store::Scope& scope);

 private:
  const Edit& edit_;
  const store::Scope& scope_;
  const Visit* const outer_;
};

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

// Write() for a body that calls its caller's visitor. Reads need no such form: each is a Visit.
template <class Body>
auto WriteVisiting(const Context& context, Names keys, Body&& body) {
  const store::Scope scope{.keys = keys, .writes = true};
  return RunFor(context, scope, [&](Edit& edit) {
    const Visit visit(edit, scope);
    return body(edit);
  });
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
