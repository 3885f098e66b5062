#pragma once

#include "commands/call.h"
#include "script/engine.h"

// What the commands for scripts and for functions share.
namespace scoria::commands {

// These commands lock for themselves: to access control they are neither reads nor writes.
inline constexpr uint32_t kScripting = kEverything | kNoScript;
inline constexpr KeySpec kScriptKeys{.count_at = 2};

enum class Access { kReadOnly, kReadWrite };

// Runs `body` with every key locked, which also guards the engine.
absl::Status WithEngine(const Call& call, Access access,
                        absl::FunctionRef<absl::Status(script::Engine&, store::Edit&)> body);

// Takes a count of keys, and checks it against the arguments that are left.
absl::StatusOr<size_t> TakeKeyCount(Args& args, std::string_view not_a_number = {});

// Runs `callable` in `edit` on the rest of the arguments, and replies.
absl::Status Invoke(Call& call, store::Edit& edit, script::Interpreter& interpreter,
                    const script::Callable& callable, size_t keys, Access access);

}  // namespace scoria::commands
