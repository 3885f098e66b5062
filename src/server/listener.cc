#include "server/listener.h"

#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>
#include <asio/write.hpp>

#include "util/text.h"

namespace scoria::server {
namespace {

using asio::ip::tcp;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

class SocketTransport final : public Transport {
 public:
  explicit SocketTransport(Socket socket) : socket_(std::move(socket)) {
    // These fail only on a socket that is already dead, which the first read reports.
    asio::error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);
    socket_.set_option(tcp::socket::keep_alive(true), ignored);
    socket_.non_blocking(true, ignored);
  }

  void Read(absl::Span<char> buffer, std::function<void(size_t)> done) override {
    socket_.async_read_some(
        asio::buffer(buffer.data(), buffer.size()),
        [done = std::move(done)](asio::error_code error, size_t size) { done(error ? 0 : size); });
  }

  size_t WriteNow(std::string_view bytes) override {
    asio::error_code ignored;
    return socket_.write_some(asio::buffer(bytes.data(), bytes.size()), ignored);
  }

  void Write(std::string_view bytes, std::function<void(bool)> done) override {
    asio::async_write(socket_, asio::buffer(bytes.data(), bytes.size()),
                      [done = std::move(done)](asio::error_code error, size_t) { done(!error); });
  }

  void Close() override {
    asio::error_code ignored;
    socket_.close(ignored);
  }

 private:
  Socket socket_;
};

class TcpListener final : public Listener {
 public:
  TcpListener(const tcp::endpoint& endpoint, std::vector<EventLoop*> loops, OnClient on_client)
      : loops_(std::move(loops)),
        on_client_(std::move(on_client)),
        acceptor_(loops_[0]->io(), endpoint),
        retry_(loops_[0]->io()),
        port_(acceptor_.local_endpoint().port()) {
    loops_[0]->Post([this] { Accept(); });
  }

  uint16_t port() const override { return port_; }

 private:
  void Accept() {
    EventLoop& loop = *loops_[next_loop_++ % loops_.size()];
    acceptor_.async_accept(loop.io(), [this, &loop](asio::error_code error, Socket socket) {
      if (error) {
        // Most likely out of file descriptors, which trying again at once would not mend.
        retry_.expires_after(std::chrono::milliseconds(50));
        retry_.async_wait([this](asio::error_code) { Accept(); });
        return;
      }
      asio::post(loop.io(), [this, &loop, socket = std::move(socket)]() mutable {
        on_client_(loop, std::make_unique<SocketTransport>(std::move(socket)));
      });
      Accept();
    });
  }

  const std::vector<EventLoop*> loops_;
  const OnClient on_client_;
  tcp::acceptor acceptor_;
  asio::steady_timer retry_;
  const uint16_t port_;
  size_t next_loop_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(const std::string& address, uint16_t port,
                                                         std::vector<EventLoop*> loops,
                                                         OnClient on_client) {
  try {
    return std::make_unique<TcpListener>(tcp::endpoint(asio::ip::make_address(address), port),
                                         std::move(loops), std::move(on_client));
  } catch (const asio::system_error& error) {
    return absl::UnavailableError(
        Cat("cannot listen on ", Quoted(address), " port ", port, ": ", error.code().message()));
  }
}

}  // namespace scoria::server
