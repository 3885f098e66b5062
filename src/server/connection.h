#pragma once

#include <memory>
#include <vector>

#include "resp/request_parser.h"
#include "server/client.h"
#include "server/outbox.h"
#include "server/transport.h"

namespace scoria::server {

class EventLoop;

// Moves one client's bytes: reads commands, runs them in order, and sends each reply once all that
// it saw is logged. Commands run on the event loop until one would wait; a worker then takes over
// the pipeline, and the loop leaves the parser, the client and `filling_` alone until it is back.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Shared& shared, EventLoop& loop, std::unique_ptr<Transport> transport);

  // All on the event loop.
  void Start();
  // The mailbox has news: a message, the end of a wait, or a hang-up.
  void OnWake();
  void OnLogged();
  void Close();

 private:
  void Read();
  void OnRead(size_t size);
  // Does whatever can be done now.
  void Advance();
  // Runs buffered commands. Returns false if it stopped at one that needs a worker.
  bool RunCommands(bool may_wait);
  // Writes the messages that have come, and the reply of a wait that has ended. Returns false while
  // the client is blocked.
  bool CatchUp();
  // Keeps the time for a blocked client, and drops one that has left or sends too much.
  void MindBlocked();
  // Once it is closed and no worker has it.
  void Release();
  bool ShouldPause();
  void Offload();
  void Send();
  void WritePieces();

  Shared& shared_;
  EventLoop& loop_;
  const std::unique_ptr<Transport> transport_;
  Client client_;

  std::vector<char> read_buffer_;
  size_t unparsed_ = 0;  // read, but not yet given to the parser
  resp::RequestParser parser_;
  store::Ticket unlogged_ = 0;
  Outbox filling_;
  Outbox sending_;
  // Keys that this client wrote, whose waiters a worker has to serve before its next command.
  events::Waiters::Keys unserved_;
  std::shared_ptr<events::Waiter> timed_wait_;
  std::shared_ptr<void> give_up_timer_;

  bool reading_ = false;
  bool input_ended_ = false;
  bool offloaded_ = false;
  bool sending_now_ = false;  // `sending_` waits for the log or for the socket
  std::atomic<bool> closed_ = false;
};

}  // namespace scoria::server
