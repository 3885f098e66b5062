#include "server/outbox.h"

namespace scoria::server {
namespace {

// The rest of a very deep pipeline is held as one, so that this list is bounded as well.
constexpr size_t kMaxHeld = 16'384;

}  // namespace

void Outbox::Hold(resp::Reply::Mark start, store::Ticket ticket) {
  if (store_.IsLogged(ticket)) return;
  last_ticket_ = std::max(last_ticket_, ticket);
  // Messages, and what CLIENT REPLY silenced, leave no reply for an error to replace.
  if (start == reply_.mark() || (held_.size() >= kMaxHeld && held_.back().ticket == ticket)) {
    if (held_.empty() || held_.back().ticket != ticket) held_.push_back({start, 0, ticket});
    held_.back().end = 0;
  } else {
    held_.push_back({start, reply_.mark(), ticket});
  }
}

bool Outbox::Settle() {
  bool sendable = true;
  // From the back, because an error is not the size of the reply that it replaces.
  store::Ticket logged = 0;
  for (auto held = held_.rbegin(); held != held_.rend() && sendable; ++held) {
    if (held->ticket == logged) continue;
    const absl::Status status = store_.Await(held->ticket);
    if (status.ok()) {
      logged = held->ticket;
    } else {
      sendable = held->end != 0 && reply_.ReplaceWithError(held->start, held->end, status);
    }
  }
  held_.clear();
  if (held_.capacity() > kMaxHeld / 16) held_.shrink_to_fit();
  last_ticket_ = 0;
  return sendable;
}

void Outbox::SwapContents(Outbox& other) {
  reply_.SwapContents(other.reply_);
  held_.swap(other.held_);
  std::swap(last_ticket_, other.last_ticket_);
}

}  // namespace scoria::server
