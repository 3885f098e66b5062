#include "api/execute.h"

#include "commands/session.h"
#include "resp/value_parser.h"
#include "types/errors.h"
#include "util/status.h"

namespace scoria {

absl::StatusOr<Value> ExecuteIn(const Context& context, Names command) {
  if (command.empty()) return errors::Invalid("the command is empty");
  const commands::CommandTable& table = commands::CommandTable::Builtin();
  SCORIA_ASSIGN_OR_RETURN(const commands::Command* const found, table.Resolve(command));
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
