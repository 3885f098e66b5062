#include "server/connection.h"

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

// A web page can make a browser send an HTTP request to this port, with commands in its body.
bool LooksLikeHttp(std::string_view name) {
  return EqualsIgnoreCase(name, "POST") || EqualsIgnoreCase(name, "Host:");
}

}  // namespace

Connection::Connection(Shared& shared, EventLoop& loop, std::unique_ptr<Transport> transport)
    : shared_(shared),
      loop_(loop),
      transport_(std::move(transport)),
      client_(shared),
      read_buffer_(kMinReadBytes),
      filling_(shared.instance->store()),
      sending_(shared.instance->store()) {
  client_.session().DeferLogging(&unlogged_);
}

void Connection::Close() {
  if (closed_.exchange(true)) return;
  transport_->Close();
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
  bool blocked = false;
  bool paused = false;
  do {
    blocked = !RunCommands(/*may_wait=*/false);
    paused = ShouldPause();
    Send();
  } while (paused && !blocked && !closed_ && !ShouldPause());
  if (closed_) return;

  const bool full = paused && parser_.buffered() > kMaxPausedInputBytes;
  if (!reading_ && !input_ended_ && !full && !client_.quitting()) Read();
  if (blocked) {
    Offload();
  } else if ((input_ended_ || client_.quitting()) && !sending_now_) {
    Close();
  }
}

bool Connection::ShouldPause() {
  const uint64_t output = filling_.reply().mark();
  return output > (parser_.buffered() > kMaxPausedInputBytes ? kMaxOutputBytes : kPauseOutputBytes);
}

bool Connection::RunCommands(bool may_wait) {
  resp::Reply& reply = filling_.reply();
  bool taking_over = may_wait;
  try {
    while (!client_.quitting() && !closed_ && !ShouldPause() && parser_.Next()) {
      if (LooksLikeHttp(parser_.words()[0])) {
        client_.Quit();
        break;
      }
      // A worker is here because something was cold, and the commands behind it may be too.
      if (std::exchange(taking_over, false) || parser_.starts_run()) {
        shared_.instance->store().Prefetch(client_.session().context().db, parser_.KeysAhead(),
                                           may_wait);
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
  shared_.offload([self = shared_from_this()]() mutable {
    self->RunCommands(/*may_wait=*/true);
    EventLoop& loop = self->loop_;
    loop.Post([self = std::move(self)] {
      self->offloaded_ = false;
      self->Advance();
    });
  });
}

void Connection::Send() {
  if (sending_now_ || filling_.reply().empty()) return;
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
