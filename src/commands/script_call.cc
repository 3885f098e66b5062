#include "commands/script_call.h"

#include "commands/session.h"
#include "types/run.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

class SessionRunner final : public script::CommandRunner {
 public:
  SessionRunner(const Call& call, Edit& edit) : session_(call.session), context_(call.context) {
    context_.edit = &edit;
    session_.set_scripting(true);
  }
  SessionRunner(const SessionRunner&) = delete;
  SessionRunner& operator=(const SessionRunner&) = delete;
  ~SessionRunner() override { session_.set_scripting(false); }

  absl::Status Run(Names words, bool read_only, Reply& reply) override {
    SCORIA_ASSIGN_OR_RETURN(const Command* const command,
                            Resolve(words, "Unknown Redis command called from script",
                                    "Wrong number of args calling Redis command from script"));
    const CommandSpec& spec = *command->spec;
    if (spec.Has(kNoScript))
      return errors::Invalid("This Redis command is not allowed from script");
    if (read_only && spec.CountsAsWrite()) {
      return errors::Invalid("Write commands are not allowed from read-only scripts.");
    }
    if (!spec.Repeatable() && !context_.may_wait) return WouldBlock();
    absl::Status status = session_.Run(*command, words, context_, reply);
    constexpr std::string_view kDenied = "NOPERM ";
    if (status.ok()) return status;
    counted_ = MessageOf(status);
    if (!counted_.starts_with(kDenied)) return status;
    counted_.erase(0, kDenied.size());
    return absl::PermissionDeniedError(Cat("ACL failure in script: ", counted_));
  }

  absl::StatusOr<bool> MayRun(Names words) override {
    SCORIA_ASSIGN_OR_RETURN(const Command* const command,
                            Resolve(words, "Invalid command passed to redis.acl_check_cmd()",
                                    "Wrong number of args for redis.acl_check_cmd()"));
    return session_.host() == nullptr || session_.host()->Permits(*command, words);
  }

  void Failed(std::string_view error) override {
    if (session_.host() == nullptr || (!counted_.empty() && error.ends_with(counted_))) return;
    session_.host()->Refused(nullptr, absl::UnknownError(ToAbsl(error)));
  }

 private:
  absl::StatusOr<const Command*> Resolve(Names words, std::string_view unknown,
                                         std::string_view wrong_arity) const {
    const absl::StatusOr<const Command*> command = session_.table().Resolve(words);
    if (!command.ok()) return errors::Invalid(unknown);
    if (!CheckArity(*(*command)->spec, words.size()).ok()) return errors::Invalid(wrong_arity);
    return command;
  }

  Session& session_;
  // A copy, so that SELECT lasts only as long as the script.
  Context context_;
  // The last error of a command, which the host has counted already.
  std::string counted_;
};

}  // namespace

absl::Status WithEngine(const Call& call, Access access,
                        absl::FunctionRef<absl::Status(script::Engine&, Edit&)> body) {
  if (call.context.snapshot != nullptr) {
    return absl::FailedPreconditionError("scripts cannot run on a snapshot");
  }
  Instance& instance = *call.context.instance;
  const auto run = [&] {
    return Run(call.context, {.writes = access == Access::kReadWrite, .everything = true},
               [&](Edit& edit) { return body(script::Engine::Of(instance), edit); });
  };
  // A server's worker that holds no lock yet waits where BUSY can reach it.
  const bool queues =
      call.context.may_wait && call.context.edit == nullptr && call.session.host() != nullptr;
  return queues ? instance.script_control().InTurn(run) : run();
}

absl::StatusOr<size_t> TakeKeyCount(Args& args, std::string_view not_a_number) {
  const int64_t count = args.Int64(not_a_number);
  SCORIA_RETURN_IF_ERROR(args.status());
  if (count < 0) return errors::Invalid("Number of keys can't be negative");
  if (static_cast<uint64_t>(count) > args.left()) {
    return errors::Invalid("Number of keys can't be greater than number of args");
  }
  return count;
}

absl::Status Invoke(Call& call, Edit& edit, script::Interpreter& interpreter,
                    const script::Callable& callable, size_t keys, Access access) {
  SessionRunner runner(call, edit);
  return interpreter.Call(callable, {.command = call.words,
                                     .keys = call.args.Take(keys),
                                     .arguments = call.args.Rest(),
                                     .read_only = access == Access::kReadOnly,
                                     .may_wait = call.context.may_wait,
                                     .runner = runner,
                                     .reply = call.reply});
}

}  // namespace scoria::commands
