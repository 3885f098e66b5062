#include "server/tls.h"

#include <asio/ssl.hpp>

#include "util/status.h"
#include "util/text.h"

namespace scoria::server {
namespace {

class TlsTransport final : public StreamTransport<asio::ssl::stream<Socket>> {
 public:
  TlsTransport(Peer peer, Counters& counters, Socket socket, asio::ssl::context& context)
      : StreamTransport(std::move(peer), counters, std::move(socket), context) {
    progress_.handshaking = true;
  }

  // The first read makes the handshake, so a peer that stalls in it counts as a client.
  void Read(absl::Span<char> buffer, std::function<void(size_t)> done) override {
    if (!progress_.handshaking) {
      StreamTransport::Read(buffer, std::move(done));
      return;
    }
    stream_.async_handshake(asio::ssl::stream_base::server,
                            [this, buffer, done = std::move(done)](asio::error_code error) {
                              progress_.handshaking = false;
                              error ? done(0) : Read(buffer, done);
                            });
  }

  size_t WriteNow(std::string_view /*bytes*/) override { return 0; }
};

// Turns the result of an OpenSSL call about one setting into a status.
absl::Status Check(int64_t result, std::string_view setting, std::string_view value) {
  if (result == 1) return absl::OkStatus();
  const auto code = ERR_get_error();
  ERR_clear_error();
  const char* const reason =
      ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  return absl::InvalidArgumentError(Cat("cannot use ", setting, " ", Quoted(value), ": ",
                                        reason != nullptr ? reason : "OpenSSL refuses it"));
}

absl::Status LoadIdentity(SSL_CTX* context, const Settings& settings) {
  const std::string& certificate = settings.tls_cert_file;
  const std::string& key = settings.tls_key_file;
  if (certificate.empty() || key.empty()) {
    return absl::InvalidArgumentError("tls-port needs tls-cert-file and tls-key-file");
  }
  SCORIA_RETURN_IF_ERROR(Check(SSL_CTX_use_certificate_chain_file(context, certificate.c_str()),
                               "tls-cert-file", certificate));
  SCORIA_RETURN_IF_ERROR(Check(SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM),
                               "tls-key-file", key));
  return Check(SSL_CTX_check_private_key(context), "tls-key-file", key);
}

absl::Status LoadAuthorities(SSL_CTX* context, const Settings& settings) {
  if (settings.tls_auth_clients == "no") return absl::OkStatus();
  const std::string& file = settings.tls_ca_cert_file;
  const std::string& directory = settings.tls_ca_cert_dir;
  if (file.empty() && directory.empty()) {
    return absl::InvalidArgumentError(
        "to check clients' certificates, set tls-ca-cert-file or tls-ca-cert-dir; to do without, "
        "set tls-auth-clients no");
  }
  const int required = settings.tls_auth_clients == "yes" ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | required, nullptr);
  // Without a name for its sessions, a server that checks certificates fails those that resume.
  constexpr unsigned char kSessionName[] = "scoria";
  SSL_CTX_set_session_id_context(context, kSessionName, sizeof kSessionName);
  if (!file.empty()) {
    SCORIA_RETURN_IF_ERROR(
        Check(SSL_CTX_load_verify_file(context, file.c_str()), "tls-ca-cert-file", file));
  }
  if (directory.empty()) return absl::OkStatus();
  return Check(SSL_CTX_load_verify_dir(context, directory.c_str()), "tls-ca-cert-dir", directory);
}

absl::Status ChooseCiphers(SSL_CTX* context, const Settings& settings) {
  const auto allows = [&](std::string_view version) {
    return settings.tls_protocols.find(version) != std::string::npos;
  };
  SSL_CTX_set_min_proto_version(context, allows("1.2") ? TLS1_2_VERSION : TLS1_3_VERSION);
  SSL_CTX_set_max_proto_version(context, allows("1.3") ? TLS1_3_VERSION : TLS1_2_VERSION);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  if (settings.tls_prefer_server_ciphers) {
    SSL_CTX_set_options(context, SSL_OP_CIPHER_SERVER_PREFERENCE);
  }
  if (const std::string& list = settings.tls_ciphers; !list.empty()) {
    SCORIA_RETURN_IF_ERROR(
        Check(SSL_CTX_set_cipher_list(context, list.c_str()), "tls-ciphers", list));
  }
  const std::string& suites = settings.tls_ciphersuites;
  if (suites.empty()) return absl::OkStatus();
  return Check(SSL_CTX_set_ciphersuites(context, suites.c_str()), "tls-ciphersuites", suites);
}

}  // namespace

absl::StatusOr<TransportMaker> TlsTransportMaker(const Settings& settings) {
  const auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  // Also keeps OpenSSL from asking on the terminal.
  context->set_password_callback(
      [passphrase = settings.tls_key_file_pass](size_t, auto) { return passphrase; });
  SCORIA_RETURN_IF_ERROR(LoadIdentity(context->native_handle(), settings));
  SCORIA_RETURN_IF_ERROR(LoadAuthorities(context->native_handle(), settings));
  SCORIA_RETURN_IF_ERROR(ChooseCiphers(context->native_handle(), settings));
  return [context](Peer peer, Counters& counters, Socket socket) {
    return std::make_unique<TlsTransport>(std::move(peer), counters, std::move(socket), *context);
  };
}

}  // namespace scoria::server
