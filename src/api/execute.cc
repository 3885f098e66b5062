#include "api/execute.h"

#include "api/checks.h"
#include "commands/session.h"
#include "resp/value_parser.h"
#include "types/errors.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria {
namespace {

// What to use instead of a command whose effect would end with its session; empty for any other.
std::string_view Substitute(const commands::Command& command) {
  const std::string_view name = command.spec->name;
  if (name == "select") return "Select()";
  if (name.ends_with("watch")) return "Db::Watch()";
  if (name.ends_with("subscribe")) return "Db::OnChange()";
  return command.group == "transactions" ? "Db::Transact() or a script" : "";
}

absl::Status CheckRunnable(const commands::Command& command, const Context& context) {
  if (const std::string_view substitute = Substitute(command); !substitute.empty()) {
    return absl::FailedPreconditionError(Cat(
        Uppercase(command.spec->name), " needs a connection; in the library, use ", substitute));
  }
  if (!command.spec->Has(commands::kNoMulti)) return absl::OkStatus();
  if (context.edit != nullptr) {
    return absl::FailedPreconditionError("Command not allowed inside a transaction");
  }
  // It works on the live store and takes its own locks, even when it is given to a snapshot.
  return CheckHoldsNoLock({.instance = context.instance});
}

}  // namespace

absl::StatusOr<Value> ExecuteIn(const Context& context, Names command) {
  if (command.empty()) return errors::Invalid("the command is empty");
  const commands::CommandTable& table = commands::CommandTable::Builtin();
  SCORIA_ASSIGN_OR_RETURN(const commands::Command* const found, table.Resolve(command));
  SCORIA_RETURN_IF_ERROR(CheckRunnable(*found, context));
  SCORIA_RETURN_IF_ERROR(commands::CheckArity(*found->spec, command.size()));
  commands::Session session(*context.instance, table);
  session.set_owner(&context);
  Context own = context;
  resp::Reply reply;
  SCORIA_RETURN_IF_ERROR(session.Run(*found, command, own, reply));
  std::string_view bytes = reply.bytes();
  Value value = resp::TakeValue(bytes).value_or(Value{});
  // A script's error is a reply, since its writes stay.
  if (value.kind == Value::Kind::kError) return absl::UnknownError(value.text);
  return value;
}

}  // namespace scoria
