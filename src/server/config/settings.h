#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "scoria/options.h"

namespace scoria::server {

// A `user` line of a configuration or ACL file.
struct UserLine {
  std::string place;  // the file and line, for errors
  std::string name;
  std::vector<std::string> rules;
};

// What a server is configured with. SettingTable() describes each field.
struct Settings {
  std::string dir;
  int64_t memory = static_cast<int64_t>(Options().memory);
  std::string fsync = "always";
  int64_t threads = 0;

  std::string bind = "127.0.0.1";
  int64_t port = 6379;
  std::string unixsocket;
  std::string unixsocketperm = "700";
  int64_t tcp_backlog = 4096;
  int64_t tcp_keepalive = 300;
  int64_t timeout = 0;
  int64_t maxclients = 10'000;
  int64_t proto_max_bulk_len = int64_t{512} << 20;
  int64_t client_query_buffer_limit = int64_t{1} << 30;
  int64_t push_buffer_limit = int64_t{32} << 20;

  bool protected_mode = true;
  std::string requirepass;
  std::string aclfile;
  std::string acl_pubsub_default = "resetchannels";
  int64_t acllog_max_len = 128;

  int64_t tls_port = 0;
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_key_file_pass;
  std::string tls_ca_cert_file;
  std::string tls_ca_cert_dir;
  std::string tls_auth_clients = "yes";
  std::string tls_protocols = "TLSv1.2 TLSv1.3";
  std::string tls_ciphers;
  std::string tls_ciphersuites;
  bool tls_prefer_server_ciphers = false;

  std::string notify_keyspace_events;
  int64_t busy_reply_threshold = 5000;
  int64_t script_memory = int64_t{512} << 20;
  int64_t slowlog_log_slower_than = 10'000;
  int64_t slowlog_max_len = 128;
  int64_t latency_monitor_threshold = 0;
  std::string loglevel = "notice";
  std::string logfile;

  // These two are not rows of the table.
  std::string config_file;
  std::vector<UserLine> users;

  Fsync FsyncPolicy() const { return fsync == "always" ? Fsync::kAlways : Fsync::kEverySecond; }
};

// One row of the table that yields CONFIG, the configuration file, the flags and docs/settings.md.
struct Setting {
  struct Number {
    int64_t Settings::* field;
    int64_t min;
    int64_t max;
  };
  // Bytes, with an optional unit.
  struct Size : Number {};
  struct Switch {
    bool Settings::* field;
  };
  struct Choice {
    std::string Settings::* field;
    std::string_view choices;  // with ", " between them
  };
  struct Text {
    std::string Settings::* field;
    std::string_view form;
    // Checks a value, and returns its usual spelling. Null takes anything.
    absl::StatusOr<std::string> (*normalize)(std::string_view value) = nullptr;
  };
  enum Trait : uint32_t {
    // CONFIG SET may change it. No path is, so that a client cannot aim a write.
    kLive = 1U << 0,
    kSecret = 1U << 1,
    // Its value is a list of words.
    kList = 1U << 2,
    // Only the scoria program takes it. An embedded server goes by the Db that it is given.
    kOfProgram = 1U << 3,
  };

  std::string_view name;
  std::variant<Number, Size, Switch, Choice, Text> kind;
  uint32_t traits;
  std::string_view help;
  // Redis's name for it, or its older one.
  std::string_view alias = {};

  bool Has(Trait trait) const { return (traits & trait) != 0; }
  std::string Get(const Settings& settings) const;
  // The error says what a value must be, and does not repeat `value`.
  absl::Status Set(Settings& settings, std::string_view value) const;
  // What a value looks like, such as "SIZE" or "yes, no".
  std::string_view Form() const;
};

absl::Span<const Setting> SettingTable();
// By name or alias, in any case. Null if there is none.
const Setting* FindSetting(std::string_view name);

}  // namespace scoria::server
