#include "commands/blocked_call.h"

#include "events/hub.h"
#include "types/instance.h"
#include "types/key_type.h"
#include "types/waiting.h"

namespace scoria::commands {

BlockedCall::BlockedCall(const Call& first, Edit& edit, std::shared_ptr<events::Mailbox> mailbox)
    : session_(first.session),
      spec_(first.spec),
      context_{.instance = first.context.instance, .db = first.context.db},
      words_(first.wait->words.empty()
                 ? std::vector<std::string>(first.words.begin(), first.words.end())
                 : first.wait->words),
      give_up_(first.wait->timeout.count() == 0 ? std::nullopt : GiveUpAfter(first.wait->timeout)),
      mailbox_(std::move(mailbox)),
      reply_(&context_.instance->store().path()) {
  reply_.set_protocol(first.reply.protocol());
  const Wait& wait = *first.wait;
  waiter_ = events::Waiter::Enlist(
      context_.instance->events().waiters(), context_.instance->store(), edit,
      {wait.keys, ToStoreType(wait.type), wait.notices_loss},
      [this](Edit& later) { return Attempt(later); }, [this] { mailbox_->Wake(); });
  mailbox_->set_waiter(waiter_);
}

BlockedCall::~BlockedCall() {
  waiter_->Cancel();
  mailbox_->set_waiter(nullptr);
}

absl::StatusOr<bool> BlockedCall::Attempt(Edit& edit) {
  Context context = context_;
  context.edit = &edit;
  context.may_wait = edit.scope().may_wait;
  const KeyList words(words_.begin(), words_.end());
  reply_.Truncate(0);
  Call call{session_, context, spec_, words, Args(Names(words).subspan(1)), reply_};
  SCORIA_RETURN_IF_ERROR(spec_.run(call));
  return !call.wait;
}

absl::Status BlockedCall::Answer(Reply& reply) {
  SCORIA_ASSIGN_OR_RETURN(const bool served, waiter_->outcome().served);
  if (!served) {
    reply.NullArray();
    return absl::OkStatus();
  }
  while (true) {
    const std::string_view piece = ValueOrRaise(reply_.NextPiece());
    if (piece.empty()) return absl::OkStatus();
    reply.Raw(piece);
  }
}

}  // namespace scoria::commands
