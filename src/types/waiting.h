#pragma once

#include "events/waiters.h"
#include "types/run.h"

// How a typed method blocks.
namespace scoria {

// The time that lies `timeout` ahead. No timeout, or one of centuries, never comes.
events::GiveUpTime GiveUpAfter(std::optional<std::chrono::milliseconds> timeout);

// Run(), once all who were already waiting for the keys have had their turn.
absl::Status RunInTurn(const Context& context, const store::Scope& scope,
                       absl::FunctionRef<absl::Status(Edit&)> body);

// Calls `attempt` until it returns true or fails, sleeping in between until a write meets `need`.
// Returns false if the time to give up comes first. In a transaction or on a snapshot it tries
// once.
//
// `attempt` calls typed methods on the context that it is given, within `scope`. It may run on the
// writer's thread and be abandoned there, so it overwrites its results and has no other effect:
//
//   RunBlocking(context_, {.keys = keys, .writes = true}, {keys, store::Type::kList}, give_up,
//               [&](const Context& inner) -> absl::StatusOr<bool> {
//                 SCORIA_ASSIGN_OR_RETURN(element, Lists(inner).LPop(keys[0]));
//                 return element.has_value();
//               });
absl::StatusOr<bool> RunBlocking(const Context& context, const store::Scope& scope,
                                 const events::Need& need, events::GiveUpTime give_up,
                                 absl::FunctionRef<absl::StatusOr<bool>(const Context&)> attempt);

}  // namespace scoria
