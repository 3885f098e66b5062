#include "server/config/foreign_settings.h"

#include "absl/strings/str_split.h"
#include "util/glob.h"
#include "util/text.h"

namespace scoria::server {
namespace {

using enum ForeignSetting::Treatment;

// clang-format off
constexpr ForeignSetting kForeign[] = {
    {"replicaof slaveof", kRefused, "scoria does not replicate", ""},
    {"min-replicas-to-write min-slaves-to-write", kRefused, "no write waits for a replica", "0"},
    {"cluster-enabled", kRefused, "scoria has no cluster mode", "no"},
    {"maxmemory-policy", kRefused, "keys are never evicted, so give them deadlines instead", "noeviction"},
    {"rename-command", kRefused, "commands keep their names, so forbid one with a line such as "
     "`user default on >password ~* &* +@all -flushall`"},
    {"loadmodule", kRefused, "scoria has no modules"},
    {"tls-auth-clients-user", kRefused, "a certificate does not choose the user", "off"},

    {"databases", kIgnored, "there are always 16 databases", "16"},
    {"appendonly", kIgnored, "every write is logged, and `fsync` says when it is synced", "yes"},
    {"save", kIgnored, "the data is always on disk", ""},
    {"stop-writes-on-bgsave-error", kIgnored, "writes are refused only while the log cannot be written", "no"},
    {"daemonize", kIgnored, "the server stays in the foreground", "no"},
    {"dbfilename appendfilename appenddirname rdb* aof-* auto-aof-* no-appendfsync-on-rewrite "
     "shutdown-* sanitize-dump-payload", kIgnored,
     "the data is in scoria's own files, and Redis's are not loaded at start"},
    {"repl-* replica-* slave-* masterauth masteruser min-replicas-max-lag min-slaves-max-lag cluster-* "
     "tls-replication tls-cluster tls-client-* bind-source-addr propagation-error-behavior", kIgnored,
     "scoria connects to no other server"},
    {"maxmemory-samples maxmemory-eviction-tenacity lfu-*", kIgnored, "keys are never evicted"},
    {"client-output-buffer-limit maxmemory-clients", kIgnored,
     "unread replies wait on disk, and `push-buffer-limit` bounds unread messages"},
    {"tracking-table-max-keys slowlog-entry-*", kIgnored, "this limit is fixed"},
    {"*-max-listpack-* *-max-ziplist-* set-max-intset-entries list-compress-depth hll-sparse-max-bytes "
     "stream-* array-* vset-* lazyfree-* active* jemalloc-bg-thread disable-thp hz dynamic-hz "
     "lookahead io-threads-do-reads max-new-* key-memory-histograms latency-tracking*", kIgnored,
     "it tunes the inner workings of Redis"},
    {"enable-debug-command enable-module-command enable-protected-configs", kIgnored,
     "what it would allow is never allowed"},
    {"tls-dh-params-file tls-session-*", kIgnored, "OpenSSL's defaults apply"},
    {"pidfile supervised syslog-* oom-score-adj* *cpulist socket-mark-id set-proc-title "
     "proc-title-template crash-*", kIgnored, "that is left to the service manager"},
    {"always-show-logo ignore-warnings hide-user-data-from-log", kIgnored, "the log has no such lines"},
    {"locale-collate", kIgnored, "strings are compared as bytes"},
};
// clang-format on

}  // namespace

bool ForeignSetting::InEffect(std::string_view value) const {
  return in_effect && EqualsIgnoreCase(*in_effect, value);
}

absl::Span<const ForeignSetting> ForeignSettings() { return kForeign; }

const ForeignSetting* FindForeignSetting(std::string_view name) {
  const std::string lower = Lowercase(name);
  for (const ForeignSetting& row : kForeign) {
    for (const absl::string_view pattern : absl::StrSplit(ToAbsl(row.names), ' ')) {
      if (GlobMatch(ToStd(pattern), lower)) return &row;
    }
  }
  return nullptr;
}

}  // namespace scoria::server
