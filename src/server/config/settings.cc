#include "server/config/settings.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_split.h"
#include "events/notifier.h"
#include "util/numbers.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using S = Settings;
using Number = Setting::Number;
using Size = Setting::Size;
using Switch = Setting::Switch;
using Choice = Setting::Choice;
using Text = Setting::Text;
using enum Setting::Trait;

constexpr int64_t kMaxInt = std::numeric_limits<int32_t>::max();
constexpr int64_t kMegabyte = int64_t{1} << 20;
// Each slow command or denial that is kept takes a few kilobytes at most.
constexpr int64_t kMaxLogEntries = 1'000'000;

absl::StatusOr<std::string> FileMode(std::string_view value) {
  const std::string_view digits = value.size() == 4 && value[0] == '0' ? value.substr(1) : value;
  if (digits.empty() || digits.size() > 3 || digits.find_first_not_of("01234567") != digits.npos) {
    return absl::InvalidArgumentError("argument must be an octal mode such as 770");
  }
  return std::string(digits == "0" ? "700" : digits);
}

absl::StatusOr<std::string> TlsProtocols(std::string_view value) {
  if (value.empty()) return Settings().tls_protocols;
  for (const absl::string_view word : absl::StrSplit(ToAbsl(value), ' ')) {
    if (!EqualsIgnoreCase(ToStd(word), "TLSv1.2") && !EqualsIgnoreCase(ToStd(word), "TLSv1.3")) {
      return absl::InvalidArgumentError("argument must be TLSv1.2, TLSv1.3 or both");
    }
  }
  return std::string(value);
}

absl::StatusOr<std::string> EventClasses(std::string_view value) {
  SCORIA_ASSIGN_OR_RETURN(const auto flags, events::Notifier::Parse(value));
  return events::Notifier::Format(flags);
}

// clang-format off
constexpr Setting kSettings[] = {
    {"dir", Text{&S::dir, "DIR"}, kOfProgram, "The database directory, which is made if need be."},
    {"memory", Size{{&S::memory, 0, INT64_MAX}}, kOfProgram,
     "The budget for caches and buffers: 16mb or more, or 0 for the default. Data may be far larger.",
     "maxmemory"},
    {"fsync", Choice{&S::fsync, "everysec, always, no"}, kLive | kOfProgram,
     "With `always` a reply means that the write survives power loss. With `everysec` it survives a "
     "crash of the process, and is synced within a second. `no` acts as `everysec`.", "appendfsync"},
    {"threads", Number{&S::threads, 0, 256}, 0, "Event loops; 0 is one for every two cores, up to 8.",
     "io-threads"},

    {"bind", Text{&S::bind, "ADDRESS..."}, kList,
     "The addresses to listen on. `*` is every IPv4 address and `::*` every IPv6 one. A leading `-` "
     "skips an address that the machine lacks."},
    {"port", Number{&S::port, 0, 65535}, 0,
     "The TCP port. 0 is none if `tls-port` or `unixsocket` is set, and otherwise any free one."},
    {"unixsocket", Text{&S::unixsocket, "PATH"}, 0, "A Unix socket to listen on."},
    {"unixsocketperm", Text{&S::unixsocketperm, "MODE", FileMode}, 0, "Its permissions, in octal."},
    {"tcp-backlog", Number{&S::tcp_backlog, 0, kMaxInt}, 0, "Connections that may wait to be accepted."},
    {"tcp-keepalive", Number{&S::tcp_keepalive, 0, 32767}, kLive,
     "Seconds of silence before the peer of a new connection is probed; 0 is never."},
    {"timeout", Number{&S::timeout, 0, kMaxInt}, kLive,
     "Seconds after which an idle client is closed, unless it is blocked, subscribed or monitoring; "
     "0 is never."},
    {"maxclients", Number{&S::maxclients, 1, kMaxInt}, kLive, "Connections beyond this many are refused."},
    {"proto-max-bulk-len", Size{{&S::proto_max_bulk_len, kMegabyte, 512 * kMegabyte}}, kLive,
     "The longest argument of a request."},
    {"client-query-buffer-limit", Size{{&S::client_query_buffer_limit, kMegabyte, 2048 * kMegabyte}}, kLive,
     "The longest request."},
    {"push-buffer-limit", Size{{&S::push_buffer_limit, 0, INT64_MAX}}, kLive,
     "A subscriber or monitor with more than this unsent is closed; 0 is no limit. A client takes up a "
     "change with its next command or message."},

    {"protected-mode", Switch{&S::protected_mode}, kLive,
     "While the default user has no password, refuses clients from other hosts."},
    {"requirepass", Text{&S::requirepass, "PASSWORD"}, kLive | kSecret, "The default user's password."},
    {"aclfile", Text{&S::aclfile, "FILE"}, 0, "A file of `user` lines, for ACL LOAD and ACL SAVE."},
    {"acl-pubsub-default", Choice{&S::acl_pubsub_default, "allchannels, resetchannels"}, kLive,
     "The channels that a new user may use."},
    {"acllog-max-len", Number{&S::acllog_max_len, 0, kMaxLogEntries}, kLive, "Entries that ACL LOG keeps."},

    {"tls-port", Number{&S::tls_port, 0, 65535}, 0, "The port for TLS; 0 is none."},
    {"tls-cert-file", Text{&S::tls_cert_file, "FILE"}, 0, "The server's certificate chain, in PEM."},
    {"tls-key-file", Text{&S::tls_key_file, "FILE"}, 0, "Its private key, in PEM."},
    {"tls-key-file-pass", Text{&S::tls_key_file_pass, "PASSWORD"}, kSecret, "The key's passphrase."},
    {"tls-ca-cert-file", Text{&S::tls_ca_cert_file, "FILE"}, 0, "Authorities that sign clients' certificates."},
    {"tls-ca-cert-dir", Text{&S::tls_ca_cert_dir, "DIR"}, 0, "The same, as a hashed directory."},
    {"tls-auth-clients", Choice{&S::tls_auth_clients, "no, yes, optional"}, 0,
     "Whether a client must show a certificate."},
    {"tls-protocols", Text{&S::tls_protocols, "VERSION...", TlsProtocols}, kList, "The versions of TLS to accept."},
    {"tls-ciphers", Text{&S::tls_ciphers, "LIST"}, 0, "Ciphers for TLS 1.2; OpenSSL's choice if empty."},
    {"tls-ciphersuites", Text{&S::tls_ciphersuites, "LIST"}, 0, "The same for TLS 1.3."},
    {"tls-prefer-server-ciphers", Switch{&S::tls_prefer_server_ciphers}, 0,
     "Whether the server's order of ciphers wins."},

    {"notify-keyspace-events", Text{&S::notify_keyspace_events, "LETTERS", EventClasses}, kLive,
     "The keyspace events to publish, in Redis's letters."},
    {"busy-reply-threshold", Number{&S::busy_reply_threshold, 0, kMaxInt}, kLive,
     "Milliseconds that a script runs before other clients are told BUSY; 0 is never.", "lua-time-limit"},
    {"script-memory", Size{{&S::script_memory, kMegabyte, INT64_MAX}}, kLive,
     "The most that Lua may allocate for scripts, and again for functions."},
    {"slowlog-log-slower-than", Number{&S::slowlog_log_slower_than, -1, INT64_MAX}, kLive,
     "Microseconds from which SLOWLOG records a command; -1 is never."},
    {"slowlog-max-len", Number{&S::slowlog_max_len, 0, kMaxLogEntries}, kLive, "Entries that SLOWLOG keeps."},
    {"latency-monitor-threshold", Number{&S::latency_monitor_threshold, 0, INT64_MAX}, kLive,
     "Milliseconds from which LATENCY records a command; 0 is never."},
    {"loglevel", Choice{&S::loglevel, "debug, verbose, notice, warning, nothing"}, kLive | kOfProgram,
     "The least that is logged. The first two add only what scripts log at those levels."},
    {"logfile", Text{&S::logfile, "FILE"}, kOfProgram, "Where to log; standard error if empty."},
};
// clang-format on

absl::Status Store(const Number& kind, Settings& settings, int64_t number) {
  if (number < kind.min || number > kind.max) {
    return absl::InvalidArgumentError(
        Cat("argument must be between ", kind.min, " and ", kind.max, " inclusive"));
  }
  settings.*kind.field = number;
  return absl::OkStatus();
}

absl::Status Parse(const Number& kind, Settings& settings, std::string_view value) {
  const std::optional<int64_t> number = ParseInt64(value);
  if (!number) return absl::InvalidArgumentError("argument couldn't be parsed into an integer");
  return Store(kind, settings, *number);
}

absl::Status Parse(const Size& kind, Settings& settings, std::string_view value) {
  const std::optional<uint64_t> bytes = ParseSize(value);
  if (!bytes) return absl::InvalidArgumentError("argument must be a memory value");
  return Store(kind, settings, static_cast<int64_t>(*bytes));
}

absl::Status Parse(const Switch& kind, Settings& settings, std::string_view value) {
  const bool yes = EqualsIgnoreCase(value, "yes");
  if (!yes && !EqualsIgnoreCase(value, "no")) {
    return absl::InvalidArgumentError("argument must be 'yes' or 'no'");
  }
  settings.*kind.field = yes;
  return absl::OkStatus();
}

absl::Status Parse(const Choice& kind, Settings& settings, std::string_view value) {
  for (const absl::string_view choice : absl::StrSplit(ToAbsl(kind.choices), ", ")) {
    if (!EqualsIgnoreCase(ToStd(choice), value)) continue;
    settings.*kind.field = std::string(choice);
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      Cat("argument(s) must be one of the following: ", kind.choices));
}

absl::Status Parse(const Text& kind, Settings& settings, std::string_view value) {
  SCORIA_ASSIGN_OR_RETURN(settings.*kind.field,
                          kind.normalize != nullptr ? kind.normalize(value) : std::string(value));
  return absl::OkStatus();
}

std::string Show(int64_t number) { return Cat(number); }
std::string Show(bool yes) { return yes ? "yes" : "no"; }
std::string Show(const std::string& text) { return text; }

std::string_view FormOf(const Number& /*kind*/) { return "NUMBER"; }
std::string_view FormOf(const Size& /*kind*/) { return "SIZE"; }
std::string_view FormOf(const Switch& /*kind*/) { return "yes, no"; }
std::string_view FormOf(const Choice& kind) { return kind.choices; }
std::string_view FormOf(const Text& kind) { return kind.form; }

}  // namespace

std::string Setting::Get(const Settings& settings) const {
  return std::visit([&](const auto& of) { return Show(settings.*of.field); }, kind);
}

absl::Status Setting::Set(Settings& settings, std::string_view value) const {
  return std::visit([&](const auto& of) { return Parse(of, settings, value); }, kind);
}

std::string_view Setting::Form() const {
  return std::visit([](const auto& of) { return FormOf(of); }, kind);
}

absl::Span<const Setting> SettingTable() { return kSettings; }

const Setting* FindSetting(std::string_view name) {
  const auto* found = std::ranges::find_if(kSettings, [&](const Setting& setting) {
    return EqualsIgnoreCase(setting.name, name) || EqualsIgnoreCase(setting.alias, name);
  });
  return found == std::end(kSettings) || name.empty() ? nullptr : found;
}

}  // namespace scoria::server
