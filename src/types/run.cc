#include "types/run.h"

#include <algorithm>

#include "types/instance.h"
#include "util/text.h"

namespace scoria {
namespace {

// Lists the edits whose bodies this thread is inside. A second edit of the same store would wait
// for the first one's locks for ever.
class Running {
 public:
  explicit Running(Edit& edit) : edit_(edit), outer_(std::exchange(innermost, this)) {}
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { innermost = outer_; }

  static absl::Status ReleaseLocks(const store::Store& store) {
    for (const Running* running = innermost; running != nullptr; running = running->outer_) {
      if (&running->edit_.engine() == &store.engine() && !running->edit_.Detach()) {
        return absl::FailedPreconditionError(
            "the database was used inside a call that has it locked; in a transaction, use the "
            "Transaction");
      }
    }
    return absl::OkStatus();
  }

 private:
  static inline thread_local Running* innermost = nullptr;
  Edit& edit_;
  Running* const outer_;
};

thread_local const Visit* innermost_visit = nullptr;

// By name, whatever the database, since COPY and MOVE reach into another.
bool Overlap(const store::Scope& a, const store::Scope& b) {
  if (a.everything) return b.everything || !b.keys.empty();
  if (b.everything) return !a.keys.empty();
  return std::ranges::find_first_of(a.keys, b.keys) != a.keys.end();
}

absl::Status Join(Edit& edit, int db, const store::Scope& scope,
                  absl::FunctionRef<absl::Status(Edit&)> body) {
  if (scope.writes && !edit.scope().writes) {
    return absl::FailedPreconditionError("READONLY cannot write in a read-only call");
  }
  if (scope.everything && !edit.scope().everything) {
    return absl::FailedPreconditionError("this command needs a transaction over all keys");
  }
  for (const std::string_view key : scope.keys) {
    if (!edit.MayTouch(key)) {
      return absl::FailedPreconditionError(
          Cat("the transaction did not name the key ", Quoted(key)));
    }
  }
  if (innermost_visit != nullptr) SCORIA_RETURN_IF_ERROR(Visit::Admit(edit, scope));
  // A write is left out, because commands, scripts and transactions are writes that nest others.
  std::optional<Visit> visit;
  if (!scope.writes) visit.emplace(edit, scope);
  Edit::Savepoint savepoint(edit);
  edit.Select(db);
  absl::Status status = body(edit);
  if (status.ok()) savepoint.Keep();
  return status;
}

absl::Status RunAlone(const Context& context, store::Scope& scope,
                      absl::FunctionRef<absl::Status(Edit&)> body) {
  store::Store& store = context.instance->store();
  if (context.snapshot == nullptr) {
    SCORIA_RETURN_IF_ERROR(Running::ReleaseLocks(store));
  } else if (scope.writes) {
    return absl::FailedPreconditionError("READONLY cannot write to a snapshot");
  }
  scope.may_wait = context.may_wait;
  scope.db = context.db;
  scope.snapshot = context.snapshot;

  absl::Status status;
  store::Ticket ticket = 0;
  {
    Edit edit(store, scope);
    {
      const Running running(edit);
      status = body(edit);
    }
    if (edit.interrupted()) return WouldBlock();
    // An error, too, tells of what the edit saw.
    ticket = status.ok() ? ValueOrRaise(edit.Commit()) : edit.Seen();
  }
  if (context.unlogged != nullptr) {
    *context.unlogged = std::max(*context.unlogged, ticket);
  } else {
    SCORIA_RETURN_IF_ERROR(store.Await(ticket));
  }
  return status;
}

}  // namespace

Visit::Visit(const Edit& edit, const store::Scope& scope)
    : edit_(edit), scope_(scope), outer_(std::exchange(innermost_visit, this)) {}

Visit::~Visit() { innermost_visit = outer_; }

absl::Status Visit::Admit(const Edit& edit, const store::Scope& scope) {
  for (const Visit* visit = innermost_visit; visit != nullptr; visit = visit->outer_) {
    if (&visit->edit_ != &edit || !(scope.writes || visit->scope_.writes)) continue;
    if (Overlap(visit->scope_, scope)) {
      return absl::FailedPreconditionError(
          visit->scope_.writes ? "a visitor may not use a key that its call is changing"
                               : "a visitor may not write a key that its call is reading");
    }
  }
  return absl::OkStatus();
}

absl::Status Run(const Context& context, store::Scope scope,
                 absl::FunctionRef<absl::Status(Edit&)> body) {
  try {
    return context.edit != nullptr ? Join(*context.edit, context.db, scope, body)
                                   : RunAlone(context, scope, body);
  } catch (const Fault& fault) {
    if (context.edit != nullptr && IsWouldBlock(fault.status())) context.edit->Interrupt();
    return fault.status();
  }
}

}  // namespace scoria
