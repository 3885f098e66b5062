#include "types/waiting.h"

#include "events/hub.h"
#include "types/instance.h"

namespace scoria {

events::GiveUpTime GiveUpAfter(std::optional<std::chrono::milliseconds> timeout) {
  // The steady clock counts nanoseconds in 63 bits.
  constexpr std::chrono::milliseconds kLongest = std::chrono::years(100);
  if (!timeout || *timeout > kLongest) return std::nullopt;
  return std::chrono::steady_clock::now() + std::max(*timeout, std::chrono::milliseconds(0));
}

absl::Status RunInTurn(const Context& context, const store::Scope& scope,
                       absl::FunctionRef<absl::Status(Edit&)> body) {
  events::Waiters& waiters = context.instance->events().waiters();
  while (true) {
    events::Waiters::Keys due;
    absl::Status status = Run(context, scope, [&](Edit& edit) {
      due = waiters.Due(edit);
      return due.empty() ? body(edit) : absl::OkStatus();
    });
    if (due.empty() || !status.ok()) return status;
    if (!context.may_wait) return WouldBlock();
    waiters.Serve(std::move(due));
  }
}

absl::StatusOr<bool> RunBlocking(const Context& context, const store::Scope& scope,
                                 const events::Need& need, events::GiveUpTime give_up,
                                 absl::FunctionRef<absl::StatusOr<bool>(const Context&)> attempt) {
  Instance& instance = *context.instance;
  const auto attempt_in = [&instance, db = context.db, attempt](Edit& edit) {
    return attempt(
        {.instance = &instance, .db = db, .edit = &edit, .may_wait = edit.scope().may_wait});
  };
  if (context.edit != nullptr || context.snapshot != nullptr) {
    return RunFor(context, scope, attempt_in);
  }
  std::shared_ptr<events::Waiter> waiter;
  absl::Status status = RunInTurn(context, scope, [&](Edit& edit) -> absl::Status {
    SCORIA_ASSIGN_OR_RETURN(const bool served, attempt_in(edit));
    if (!served) {
      waiter = events::Waiter::Enlist(instance.events().waiters(), instance.store(), edit, need,
                                      attempt_in, nullptr);
    }
    return absl::OkStatus();
  });
  if (waiter == nullptr) return status.ok() ? absl::StatusOr<bool>(true) : status;
  status.ok() ? waiter->Settle() : void(waiter->Cancel(std::move(status)));
  return waiter->Sleep(give_up, &context);
}

}  // namespace scoria
