#include "server/connection.h"

#include "commands/prefetch.h"
#include "events/hub.h"
#include "server/event_loop.h"
#include "util/text.h"

namespace scoria::server {
namespace {

constexpr size_t kMinReadBytes = 1024;
constexpr size_t kMaxReadBytes = size_t{64} << 10;
// With this much to send, commands wait for the client to read.
constexpr uint64_t kPauseOutputBytes = uint64_t{256} << 10;
// Unless this much input is waiting too: many clients read nothing until they have written a whole
// pipeline. Their replies go to the spool, up to a limit, after which they are no longer read from.
constexpr size_t kMaxPausedInputBytes = size_t{1} << 20;
constexpr uint64_t kMaxOutputBytes = uint64_t{4} << 30;
// A blocked client is always read from, or its leaving would go unseen. Past this it is dropped.
constexpr size_t kMaxBlockedInputBytes = size_t{64} << 20;

// A web page can make a browser send an HTTP request to this port, with commands in its body.
bool LooksLikeHttp(std::string_view name) {
  return EqualsIgnoreCase(name, "POST") || EqualsIgnoreCase(name, "Host:");
}

}  // namespace

Connection::Connection(Shared& shared, EventLoop& loop, std::unique_ptr<Transport> transport)
    : shared_(shared),
      loop_(loop),
      transport_(std::move(transport)),
      client_(shared, *transport_),
      read_buffer_(kMinReadBytes),
      filling_(shared.instance->store()),
      sending_(shared.instance->store()) {
  client_.session().DeferLogging(&unlogged_);
}

void Connection::Start() {
  client_.session().mailbox()->Open([&loop = loop_, self = weak_from_this()] { loop.Wake(self); });
  client_.Join();
  Read();
}

void Connection::OnWake() { client_.session().mailbox()->hung_up() ? Close() : Advance(); }

void Connection::Release() {
  client_.session().Reset();
  if (unserved_.empty()) return;
  shared_.offload([&waiters = shared_.instance->events().waiters(),
                   keys = std::exchange(unserved_, {})] { waiters.Serve(keys); });
}

void Connection::Close() {
  if (closed_.exchange(true)) return;
  client_.Leave();
  transport_->Close();
  client_.session().mailbox()->HangUp();
  give_up_timer_.reset();
  if (!offloaded_) Release();
  loop_.Remove(shared_from_this());
}

void Connection::Read() {
  reading_ = true;
  transport_->Read(absl::MakeSpan(read_buffer_),
                   [self = shared_from_this()](size_t size) { self->OnRead(size); });
}

void Connection::OnRead(size_t size) {
  reading_ = false;
  input_ended_ = size == 0;
  unparsed_ = size;
  Advance();
}

void Connection::Advance() {
  if (closed_ || offloaded_) return;
  if (const size_t size = std::exchange(unparsed_, 0)) {
    parser_.Append({read_buffer_.data(), size});
    if (size == read_buffer_.size() && size < kMaxReadBytes) read_buffer_.resize(4 * size);
  }
  bool needs_worker = false;
  bool paused = false;
  do {
    {
      const events::Waiters::Hurry hurry(unserved_);
      needs_worker = !RunCommands(/*may_wait=*/false) || !unserved_.empty();
    }
    paused = ShouldPause();
    Send();
  } while (paused && !needs_worker && !closed_ && !ShouldPause());
  if (closed_) return;

  MindBlocked();
  const bool full =
      paused && !client_.session().blocked() && parser_.buffered() > kMaxPausedInputBytes;
  if (!reading_ && !input_ended_ && !full && !client_.quitting()) Read();
  if (needs_worker) {
    Offload();
  } else if ((input_ended_ || client_.quitting()) && !sending_now_) {
    Close();
  }
}

void Connection::MindBlocked() {
  commands::Session& session = client_.session();
  if (timed_wait_ && timed_wait_->ended()) {
    timed_wait_.reset();
    give_up_timer_.reset();
  }
  if (!session.blocked()) return;
  if (input_ended_ || parser_.buffered() > kMaxBlockedInputBytes) {
    session.Reset();
    client_.Quit();
  } else if (!give_up_timer_ && session.give_up()) {
    timed_wait_ = session.mailbox()->waiter();
    give_up_timer_ = loop_.At(*session.give_up(), [waiter = timed_wait_] { waiter->Cancel(); });
  }
}

bool Connection::CatchUp() {
  commands::Session& session = client_.session();
  resp::Reply& reply = filling_.reply();
  if (session.blocked()) {
    const resp::Reply::Mark start = reply.mark();
    if (session.Resume(reply)) filling_.Hold(start, std::exchange(unlogged_, 0));
  }
  if (!session.mailbox()->empty()) {
    filling_.HoldMail(session.WriteMail(reply, session.subscriber().active()));
  }
  return !session.blocked();
}

bool Connection::ShouldPause() {
  const uint64_t output = filling_.reply().mark();
  return output > (parser_.buffered() > kMaxPausedInputBytes ? kMaxOutputBytes : kPauseOutputBytes);
}

bool Connection::RunCommands(bool may_wait) {
  resp::Reply& reply = filling_.reply();
  bool taking_over = may_wait;
  const Client::Turn turn(client_, parser_, reply);
  try {
    while (!client_.quitting() && !closed_ && unserved_.empty() && !ShouldPause() && CatchUp() &&
           parser_.Next()) {
      if (LooksLikeHttp(parser_.words()[0])) {
        client_.Quit();
        break;
      }
      // A worker is here because something was cold, and the commands behind it may be too.
      if (std::exchange(taking_over, false) || parser_.starts_run()) {
        commands::PrefetchRun(client_.session().context(), parser_.Ahead(), may_wait);
      }
      const resp::Reply::Mark start = reply.mark();
      if (!client_.session().Execute(parser_.words(), reply, may_wait)) return false;
      filling_.Hold(start, std::exchange(unlogged_, 0));
      parser_.Pop();
    }
    if (!parser_.error().ok() && !client_.quitting()) {
      reply.Error(parser_.error());
      client_.Quit();
    }
  } catch (const std::exception&) {
    // Out of memory or spool space, perhaps in mid-reply: the stream cannot go on.
    reply.Truncate(0);
    client_.Quit();
  }
  return true;
}

void Connection::Offload() {
  offloaded_ = true;
  client_.Offload([self = shared_from_this()]() mutable {
    self->shared_.instance->events().waiters().Serve(std::exchange(self->unserved_, {}));
    self->RunCommands(/*may_wait=*/true);
    EventLoop& loop = self->loop_;
    loop.Post([self = std::move(self)] {
      self->offloaded_ = false;
      self->closed_ ? self->Release() : self->Advance();
    });
  });
}

void Connection::Send() {
  if (sending_now_ || (filling_.reply().empty() && filling_.last_ticket() == 0)) return;
  sending_now_ = true;
  sending_.SwapContents(filling_);
  loop_.AwaitLog(shared_from_this(), sending_.last_ticket());
}

void Connection::OnLogged() {
  if (closed_) return;
  if (!sending_.Settle()) {
    Close();
    return;
  }
  WritePieces();
  if (!sending_now_) Advance();
}

void Connection::WritePieces() {
  // One piece of a spool at a time, so that a fast reader of a long reply shares the loop.
  for (bool first = true;; first = false) {
    const absl::StatusOr<std::string_view> piece = sending_.reply().NextPiece();
    if (!piece.ok()) {
      Close();
      return;
    }
    if (piece->empty()) break;
    const std::string_view rest = piece->substr(first ? transport_->WriteNow(*piece) : 0);
    if (rest.empty()) continue;
    transport_->Write(rest, [self = shared_from_this()](bool written) {
      written && !self->closed_ ? self->WritePieces() : self->Close();
      if (!self->sending_now_) self->Advance();
    });
    return;
  }
  sending_now_ = false;
}

}  // namespace scoria::server
