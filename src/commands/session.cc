#include "commands/session.h"

#include "absl/cleanup/cleanup.h"
#include "commands/blocked_call.h"
#include "commands/misses.h"
#include "events/hub.h"
#include "events/script_control.h"
#include "types/instance.h"
#include "types/waiting.h"
#include "util/text.h"

namespace scoria::commands {
namespace {

constexpr size_t kMaxQueuedBytes = size_t{1} << 30;

// Completes the errors that name the command.
absl::Status Named(absl::Status status, std::string_view name) {
  if (status == errors::InvalidExpireTime()) {
    return errors::Invalid(Cat(status.message(), " in '", name, "' command"));
  }
  if (status == errors::WrongArity()) {
    return errors::Invalid(Cat(status.message(), " for '", name, "' command"));
  }
  return status;
}

absl::Status RunJoined(Call& call, Edit& edit, Names keys) {
  events::Tracker& tracker = call.session.tracker();
  if (tracker.on() && !call.spec.Has(kWrite)) tracker.Reading(keys);
  events::Notifier& notifier = call.context.instance->events().notifier();
  if (notifier.wants_misses()) ReportMisses(notifier, edit, call.spec, keys);
  const absl::Cleanup leave = [&, outer = std::exchange(call.context.edit, &edit)] {
    call.context.edit = outer;
  };
  return call.spec.run(call);
}

absl::Status CheckSubscribedMode(std::string_view name) {
  if (name.ends_with("subscribe") || name == "ping" || name == "quit" || name == "reset") return {};
  return errors::Invalid(Cat("Can't execute '", name,
                             "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are "
                             "allowed in this context"));
}

}  // namespace

Session::Session(Instance& instance, const CommandTable& table, Host* host)
    : table_(table),
      host_(host),
      context_{.instance = &instance},
      watch_(instance.events().watches()),
      subscriber_(instance.events().broker(), *mailbox_),
      tracker_(instance.events().tracking(), *mailbox_) {}

Session::~Session() = default;

bool Session::Execute(Names words, Reply& reply, bool may_wait) {
  context_.may_wait = may_wait;
  const Reply::Mark start = reply.mark();
  std::optional<events::Tracker::Acting> acting;
  if (tracker_.on()) acting.emplace(tracker_);
  const absl::StatusOr<const Command*> command = table_.Resolve(words);
  absl::Status status =
      command.ok() ? CheckArity(*(*command)->spec, words.size()) : command.status();
  if (status.ok() && host_ != nullptr) status = host_->Admit(**command, words);
  if (status.ok()) status = context_.instance->script_control().Admit((*command)->spec->name);
  if (status.ok() && InSubscribedMode(reply)) status = CheckSubscribedMode((*command)->spec->name);

  if (!status.ok()) {
    if (!IsWouldBlock(status)) status = Refuse(command.value_or(nullptr), std::move(status));
  } else if (queue_ && !(*command)->spec->Has(kNotQueued)) {
    status = Enqueue(**command, words);
    if (status.ok()) reply.Raw("+QUEUED\r\n");
  } else {
    status = RunAdmitted(**command, words, context_, reply);
  }
  if (IsWouldBlock(status)) return false;
  if (!status.ok()) reply.Error(status);
  if (tracker_.excepted() && !queue_ && !EqualsIgnoreCase(words[0], "CLIENT")) {
    tracker_.set_excepted(false);
  }
  if (replies_ != Replies::kOn && !blocked()) {
    Silence(reply, start, status.ok() && !queue_ && (*command)->spec->name.ends_with("subscribe"));
  }
  return true;
}

void Session::Silence(Reply& reply, Reply::Mark start, bool is_push) {
  if (!is_push) reply.Truncate(start);
  if (replies_ == Replies::kSkipThis) replies_ = Replies::kOn;
  if (replies_ == Replies::kSkipThisAndNext) replies_ = Replies::kSkipThis;
}

absl::Status Session::Run(const Command& command, Names words, Context& context, Reply& reply) {
  if (host_ != nullptr) {
    if (absl::Status status = host_->Admit(command, words); !status.ok()) {
      host_->Refused(&command, status);
      return status;
    }
  }
  return RunAdmitted(command, words, context, reply);
}

absl::Status Session::RunAdmitted(const Command& command, Names words, Context& context,
                                  Reply& reply) {
  const CommandSpec& spec = *command.spec;
  const size_t name_words = spec.name.size() == words[0].size() ? 1 : 2;
  Call call{*this, context, spec, words, Args(words.subspan(name_words)), reply};
  const Reply::Mark start = reply.mark();
  absl::Status status = RunHandler(call);
  if (!status.ok()) {
    reply.Truncate(start);
    if (IsWouldBlock(status)) {
      if (context.edit != nullptr) context.edit->Interrupt();
      return status;
    }
    status = Named(std::move(status), spec.name);
  }
  if (host_ != nullptr) host_->Ran(command, words, status);
  return status;
}

absl::Status Session::RunHandler(Call& call) {
  if (call.spec.Has(kWaits) && !call.context.may_wait) return WouldBlock();
  try {
    return call.spec.Has(kRead | kWrite) ? RunInEdit(call) : call.spec.run(call);
  } catch (const Fault& fault) {
    return fault.status();
  }
}

// One edit spans the handler, so a command is atomic however many typed calls it makes.
absl::Status Session::RunInEdit(Call& call) {
  const CommandSpec& spec = call.spec;
  KeyList keys;
  const bool everything = spec.keys.Collect(call.words, keys) || spec.Has(kEverything);
  const store::Scope scope{.keys = keys, .writes = spec.Has(kWrite), .everything = everything};
  if (spec.Has(kBlocking) && may_block_ && call.context.edit == nullptr &&
      call.context.snapshot == nullptr) {
    return RunBlocking(call, scope);
  }
  return scoria::Run(call.context, scope, [&](Edit& edit) { return RunJoined(call, edit, keys); });
}

absl::Status Session::RunBlocking(Call& call, const store::Scope& scope) {
  const Reply::Mark start = call.reply.mark();
  std::unique_ptr<BlockedCall> blocked;
  absl::Status status = RunInTurn(call.context, scope, [&](Edit& edit) {
    SCORIA_RETURN_IF_ERROR(RunJoined(call, edit, scope.keys));
    if (call.wait) blocked = std::make_unique<BlockedCall>(call, edit, mailbox_);
    return absl::OkStatus();
  });
  if (blocked == nullptr) return status;
  // A writer may have served it already, and then that outcome counts.
  if (!status.ok() && blocked->waiter()->Cancel()) return status;
  call.reply.Truncate(start);
  blocked->waiter()->Settle();
  if (deferred()) {
    blocked_ = std::move(blocked);
    return absl::OkStatus();
  }
  SCORIA_RETURN_IF_ERROR(blocked->waiter()->Sleep(blocked->give_up(), owner_).status());
  return blocked->Answer(call.reply);
}

events::GiveUpTime Session::give_up() const { return blocked_->give_up(); }

bool Session::Resume(Reply& reply) {
  if (!blocked_->waiter()->ended()) return false;
  const std::unique_ptr<BlockedCall> blocked = std::move(blocked_);
  *context_.unlogged = std::max(*context_.unlogged, blocked->waiter()->outcome().ticket);
  const Reply::Mark start = reply.mark();
  if (const absl::Status status = blocked->Answer(reply); !status.ok()) reply.Error(status);
  if (replies_ != Replies::kOn) Silence(reply, start, /*is_push=*/false);
  return true;
}

uint64_t Session::WriteMail(Reply& reply, bool subscribed) {
  std::vector<events::Mailbox::Letter> letters;
  mailbox_->Take(letters);
  store::Ticket last = 0;
  for (const auto& [message, ticket] : letters) {
    if (message->is_push && !reply.resp3() && !subscribed) continue;
    reply.Raw(reply.resp3() ? message->resp3_head : message->resp2_head);
    reply.Raw(message->body);
    last = std::max(last, ticket);
  }
  return last;
}

void Session::Reset() {
  blocked_.reset();
  EndTransaction();
  subscriber_.Clear();
  tracker_.Stop();
  replies_ = Replies::kOn;
}

absl::Status Session::Enqueue(const Command& command, Names words) {
  if (command.spec->Has(kNoMulti)) {
    return Refuse(&command, errors::Invalid("Command not allowed inside a transaction"));
  }
  if (queue_->failed) return absl::OkStatus();
  for (const std::string_view word : words) queue_->bytes += sizeof(std::string) + word.size();
  if (queue_->bytes > kMaxQueuedBytes) {
    return Refuse(&command, absl::ResourceExhaustedError(Cat("a transaction may queue at most ",
                                                             kMaxQueuedBytes >> 20, " MB")));
  }
  queue_->items.push_back({&command, {words.begin(), words.end()}});
  return absl::OkStatus();
}

absl::Status Session::Refuse(const Command* command, absl::Status cause) {
  if (command != nullptr && command->spec->name == "exec") {
    EndTransaction();
    cause =
        absl::AbortedError(Cat("EXECABORT Transaction discarded because of: ", cause.message()));
  } else if (queue_) {
    queue_ = Queue{.items = {}, .failed = true};
  }
  if (host_ != nullptr) host_->Refused(command, cause);
  return cause;
}

void Session::EndTransaction() {
  queue_.reset();
  watch_.Clear();
}

}  // namespace scoria::commands
