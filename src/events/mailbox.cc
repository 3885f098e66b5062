#include "events/mailbox.h"

namespace scoria::events {

void Mailbox::Deliver(std::shared_ptr<const Message> message, store::Ticket ticket) {
  const std::lock_guard lock(mutex_);
  if (hung_up_) return;
  bytes_ += sizeof(Letter) + sizeof(Message) + message->body.size();
  if (limit_ != 0 && bytes_ > limit_) {
    overflowed_ = true;
    HangUpLocked();
    return;
  }
  letters_.push_back({std::move(message), ticket});
  if (letters_.size() == 1 && wake_) wake_();
}

void Mailbox::HangUp() {
  const std::lock_guard lock(mutex_);
  HangUpLocked();
}

void Mailbox::HangUpLocked() {
  hung_up_ = true;
  std::vector<Letter>().swap(letters_);
  bytes_ = 0;
  if (wake_) wake_();
  wake_ = nullptr;
}

void Mailbox::Open(std::function<void()> wake) {
  const std::lock_guard lock(mutex_);
  hung_up_ ? wake() : void(wake_ = std::move(wake));
}

void Mailbox::Wake() {
  const std::lock_guard lock(mutex_);
  if (wake_) wake_();
}

void Mailbox::Take(std::vector<Letter>& letters) {
  const std::lock_guard lock(mutex_);
  letters.swap(letters_);
  bytes_ = 0;
}

std::shared_ptr<Waiter> Mailbox::waiter() {
  const std::lock_guard lock(mutex_);
  return waiter_;
}

void Mailbox::set_waiter(std::shared_ptr<Waiter> waiter) {
  const std::lock_guard lock(mutex_);
  waiter_.swap(waiter);
}

}  // namespace scoria::events
