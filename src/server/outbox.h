#pragma once

#include <vector>

#include "resp/reply.h"
#include "store/store.h"

namespace scoria::server {

// Replies that wait to be sent, with the commit groups that must be logged before they are.
class Outbox {
 public:
  explicit Outbox(store::Store& store) : store_(store), reply_(&store.path()) {}

  resp::Reply& reply() { return reply_; }
  // Holds back the reply that runs from `start` to the end until `ticket` is logged.
  void Hold(resp::Reply::Mark start, store::Ticket ticket);
  // The same for messages. No error can stand in for those, so if the group fails nothing is sent.
  void HoldMail(store::Ticket ticket) { Hold(reply_.mark(), ticket); }
  // Zero if nothing is held.
  store::Ticket last_ticket() const { return last_ticket_; }
  // Once last_ticket() has been awaited: turns each reply whose group failed into that error.
  // Returns false if one could not be, in which case none may be sent.
  bool Settle();
  void SwapContents(Outbox& other);

 private:
  struct Held {
    resp::Reply::Mark start;
    resp::Reply::Mark end;
    store::Ticket ticket;
  };

  store::Store& store_;
  resp::Reply reply_;
  std::vector<Held> held_;
  store::Ticket last_ticket_ = 0;
};

}  // namespace scoria::server
