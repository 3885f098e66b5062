#pragma once

#include "commands/call.h"
#include "events/mailbox.h"
#include "events/waiters.h"

namespace scoria::commands {

// A command whose handler called Call::Block(). Writers run the handler again until it replies.
class BlockedCall {
 public:
  // In the edit of the first try. `mailbox` is woken when the wait ends.
  BlockedCall(const Call& first, store::Edit& edit, std::shared_ptr<events::Mailbox> mailbox);
  BlockedCall(const BlockedCall&) = delete;
  BlockedCall& operator=(const BlockedCall&) = delete;
  ~BlockedCall();

  const std::shared_ptr<events::Waiter>& waiter() const { return waiter_; }
  events::GiveUpTime give_up() const { return give_up_; }
  // Once the wait has ended: writes the command's reply, or returns its error.
  absl::Status Answer(Reply& reply);

 private:
  absl::StatusOr<bool> Attempt(store::Edit& edit);

  Session& session_;
  const CommandSpec& spec_;
  const Context context_;
  const std::vector<std::string> words_;
  const events::GiveUpTime give_up_;
  const std::shared_ptr<events::Mailbox> mailbox_;
  Reply reply_;
  std::shared_ptr<events::Waiter> waiter_;
};

}  // namespace scoria::commands
