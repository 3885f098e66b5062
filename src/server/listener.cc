#include "server/listener.h"

#include <sys/stat.h>

#include <asio/ip/tcp.hpp>
#include <asio/ip/v6_only.hpp>
#include <asio/local/stream_protocol.hpp>
#include <asio/steady_timer.hpp>
#include <list>

#include "absl/strings/str_split.h"
#include "server/shared.h"
#include "server/tls.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using asio::ip::tcp;
using Endpoint = asio::generic::stream_protocol::endpoint;

constexpr int kKeepAliveProbes = 3;

class PlainTransport final : public StreamTransport<Socket> {
 public:
  PlainTransport(Peer peer, Counters& counters, Socket socket)
      : StreamTransport(std::move(peer), counters, std::move(socket)) {
    asio::error_code ignored;
    // NOLINTNEXTLINE(bugprone-unused-return-value): it only repeats the last argument
    stream_.non_blocking(true, ignored);
  }

  size_t WriteNow(std::string_view bytes) override {
    asio::error_code ignored;
    const size_t size = stream_.write_some(asio::buffer(bytes.data(), bytes.size()), ignored);
    CountSent(size);
    return size;
  }
};

std::unique_ptr<Transport> MakePlainTransport(Peer peer, Counters& counters, Socket socket) {
  return std::make_unique<PlainTransport>(std::move(peer), counters, std::move(socket));
}

tcp::endpoint ToTcp(const Endpoint& endpoint) {
  tcp::endpoint result;
  std::memcpy(result.data(), endpoint.data(), std::min(endpoint.size(), result.capacity()));
  return result;
}

std::string Show(const tcp::endpoint& endpoint) {
  const std::string host = endpoint.address().to_string();
  return Cat(endpoint.address().is_v6() ? Cat("[", host, "]") : host, ":", endpoint.port());
}

// These calls fail only on a socket that is already dead, which the first read reports.
Peer PrepareTcp(Socket& socket, int keep_alive_seconds) {
  const int descriptor = socket.native_handle();
  const auto set = [&](int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  if (keep_alive_seconds > 0) {
    set(SOL_SOCKET, SO_KEEPALIVE, 1);
    set(IPPROTO_TCP, TCP_KEEPIDLE, keep_alive_seconds);
    set(IPPROTO_TCP, TCP_KEEPINTVL, std::max(keep_alive_seconds / kKeepAliveProbes, 1));
    set(IPPROTO_TCP, TCP_KEEPCNT, kKeepAliveProbes);
  }
  asio::error_code ignored;
  const tcp::endpoint remote = ToTcp(socket.remote_endpoint(ignored));
  return {.address = Show(remote),
          .local_address = Show(ToTcp(socket.local_endpoint(ignored))),
          .descriptor = descriptor,
          .same_host = remote.address().is_loopback()};
}

asio::ip::address ParseHost(std::string_view host) {
  if (host == "*") return asio::ip::address_v4::any();
  if (host == "::*") return asio::ip::address_v6::any();
  if (host == "localhost") return asio::ip::address_v4::loopback();
  return asio::ip::make_address(std::string(host));
}

bool IsMissingAddress(const asio::error_code& error) {
  return error.value() == EADDRNOTAVAIL || error.value() == EAFNOSUPPORT;
}

class SocketListener final : public Listener {
 public:
  SocketListener(Shared& shared, std::vector<EventLoop*> loops, OnClient on_client)
      : shared_(shared), loops_(std::move(loops)), on_client_(std::move(on_client)) {}

  ~SocketListener() override {
    if (!unix_path_.empty()) unlink(unix_path_.c_str());
  }

  absl::Status Bind(const Settings& settings) {
    backlog_ = static_cast<int>(settings.tcp_backlog);
    if (settings.port != 0 || (settings.tls_port == 0 && settings.unixsocket.empty())) {
      SCORIA_ASSIGN_OR_RETURN(port_, BindTcp(settings.bind, settings.port, "", MakePlainTransport));
    }
    if (settings.tls_port != 0) {
      SCORIA_ASSIGN_OR_RETURN(const TransportMaker maker, TlsTransportMaker(settings));
      SCORIA_RETURN_IF_ERROR(BindTcp(settings.bind, settings.tls_port, "TLS ", maker).status());
    }
    if (!settings.unixsocket.empty()) {
      SCORIA_RETURN_IF_ERROR(BindUnix(settings.unixsocket, settings.unixsocketperm));
    }
    if (doors_.empty()) return absl::InvalidArgumentError("bind names no address of this machine");
    return absl::OkStatus();
  }

  void Start() override {
    loops_[0]->Post([this] {
      for (Door& door : doors_) Accept(door);
    });
  }

  uint16_t port() const override { return port_; }

  std::vector<std::string> Addresses() const override {
    std::vector<std::string> addresses;
    for (const Door& door : doors_) addresses.push_back(door.name);
    return addresses;
  }

 private:
  using Acceptor = asio::basic_socket_acceptor<asio::generic::stream_protocol>;
  struct Door {
    std::string name;
    Acceptor acceptor;
    asio::steady_timer retry;
    TransportMaker make_transport;
    bool unix_socket;
  };

  asio::io_context& io() const { return loops_[0]->io(); }

  // Returns the port, which for zero is the free one that the first address got.
  absl::StatusOr<uint16_t> BindTcp(const std::string& hosts, int64_t wanted, const char* kind,
                                   const TransportMaker& maker) {
    auto port = static_cast<uint16_t>(wanted);
    for (absl::string_view host : absl::StrSplit(hosts, ' ', absl::SkipEmpty())) {
      const bool optional = absl::ConsumePrefix(&host, "-");
      try {
        const tcp::endpoint endpoint(ParseHost(ToStd(host)), port);
        Acceptor acceptor(io(), Endpoint(endpoint).protocol());
        acceptor.set_option(Acceptor::reuse_address(true));
        if (endpoint.address().is_v6()) acceptor.set_option(asio::ip::v6_only(true));
        acceptor.bind(endpoint);
        acceptor.listen(backlog_);
        port = ToTcp(acceptor.local_endpoint()).port();
        doors_.push_back({Cat(host, " ", kind, "port ", port), std::move(acceptor),
                          asio::steady_timer(io()), maker, false});
      } catch (const asio::system_error& error) {
        if (optional && IsMissingAddress(error.code())) continue;
        return absl::UnavailableError(Cat("cannot listen on ", Quoted(ToStd(host)), " port ", port,
                                          ": ", error.code().message()));
      }
    }
    return port;
  }

  absl::Status BindUnix(const std::string& path, const std::string& mode) {
    try {
      const Endpoint endpoint = asio::local::stream_protocol::endpoint(path);
      // A crash leaves the socket behind. One that still answers, or another file, stays.
      asio::error_code refusal;
      // NOLINTNEXTLINE(bugprone-unused-return-value): it only repeats the last argument
      Socket(io()).connect(endpoint, refusal);
      if (refusal == asio::error::connection_refused && std::filesystem::is_socket(path)) {
        unlink(path.c_str());
      }
      Acceptor acceptor(io(), endpoint.protocol());
      acceptor.bind(endpoint);
      unix_path_ = std::filesystem::absolute(path);
      // Before listening, so that no one gets in under the umask's permissions.
      if (chmod(path.c_str(), std::stoi(mode, nullptr, 8)) != 0) return SystemError("chmod", path);
      acceptor.listen(backlog_);
      doors_.push_back(
          {path, std::move(acceptor), asio::steady_timer(io()), MakePlainTransport, true});
      return absl::OkStatus();
    } catch (const std::system_error& error) {
      return absl::UnavailableError(
          Cat("cannot listen on ", Quoted(path), ": ", error.code().message()));
    }
  }

  void Accept(Door& door) {
    EventLoop& loop = *loops_[next_loop_++ % loops_.size()];
    door.acceptor.async_accept(
        loop.io(), [this, &door, &loop](asio::error_code error, Socket socket) {
          if (error) {
            // Most likely out of file descriptors, which trying again at once would not mend.
            door.retry.expires_after(std::chrono::milliseconds(50));
            door.retry.async_wait([this, &door](asio::error_code) { Accept(door); });
            return;
          }
          asio::post(loop.io(), [this, &door, &loop, socket = std::move(socket)]() mutable {
            Peer peer = Prepare(door, socket);
            on_client_(loop, door.make_transport(std::move(peer), shared_.stats.Local(),
                                                 std::move(socket)));
          });
          Accept(door);
        });
  }

  Peer Prepare(const Door& door, Socket& socket) const {
    if (!door.unix_socket) {
      return PrepareTcp(socket, static_cast<int>(shared_.settings()->tcp_keepalive));
    }
    return {.address = door.name + ":0",
            .local_address = door.name + ":0",
            .descriptor = socket.native_handle(),
            .unix_socket = true,
            .same_host = true};
  }

  Shared& shared_;
  const std::vector<EventLoop*> loops_;
  const OnClient on_client_;
  std::list<Door> doors_;
  std::string unix_path_;
  int backlog_ = 0;
  uint16_t port_ = 0;
  size_t next_loop_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Listener>> Listener::Open(Shared& shared,
                                                         std::vector<EventLoop*> loops,
                                                         OnClient on_client) {
  auto listener = std::make_unique<SocketListener>(shared, std::move(loops), std::move(on_client));
  SCORIA_RETURN_IF_ERROR(listener->Bind(*shared.settings()));
  return listener;
}

}  // namespace scoria::server
