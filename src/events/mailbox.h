#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "store/layout.h"

namespace scoria::events {

class Waiter;

// Bytes for a client that answer none of its commands. One copy serves all who receive it.
struct Message {
  // The client gets the head for its protocol, and then the body.
  std::string resp2_head = {};
  std::string resp3_head = {};
  std::string body = {};
  // RESP2 has no frame for a push, so there only a client in subscribed mode gets one.
  bool is_push = false;
};

// How other threads reach one client. Thread-safe, and harmless to use after the client has gone.
class Mailbox {
 public:
  static constexpr size_t kDefaultLimit = size_t{32} << 20;

  struct Letter {
    std::shared_ptr<const Message> message;
    store::Ticket ticket;
  };

  // Sends `message` between two replies, once `ticket` is logged. If that leaves more than the
  // limit unsent, the client is hung up on instead.
  void Deliver(std::shared_ptr<const Message> message, store::Ticket ticket = 0);
  // Closes the client's connection, dropping what is unsent.
  void HangUp();
  bool hung_up() const { return hung_up_; }
  // Whether it was hung up on for passing the limit.
  bool overflowed() const { return overflowed_; }
  size_t bytes() const { return bytes_; }
  // Zero is no limit.
  void set_limit(size_t bytes) { limit_ = bytes; }

  // The wait that the client is blocked in, or null.
  std::shared_ptr<Waiter> waiter();

  // The rest is for the client's own side. `wake` is called, on any thread and with the mailbox
  // locked, when there is something new to look at. It is never called after HangUp().
  void Open(std::function<void()> wake);
  void Wake();
  bool empty() const { return bytes_ == 0; }
  // Swaps the letters with `letters`, which is empty.
  void Take(std::vector<Letter>& letters);
  void set_waiter(std::shared_ptr<Waiter> waiter);

 private:
  void HangUpLocked();

  std::mutex mutex_;
  std::function<void()> wake_;
  std::vector<Letter> letters_;
  std::shared_ptr<Waiter> waiter_;
  std::atomic<size_t> bytes_ = 0;
  std::atomic<size_t> limit_ = kDefaultLimit;
  std::atomic<bool> hung_up_ = false;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace scoria::events
