#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "resp/reply.h"

namespace scoria::server {

// What ACL LOG shows: the latest denials, with repeats counted together. Thread-safe.
class DenialLog {
 public:
  struct Event {
    std::string_view reason;
    std::string_view context;
    std::string object;
    std::string user;

    friend bool operator==(const Event&, const Event&) = default;
  };

  void Add(Event event, std::string client, size_t max_entries);
  void Clear();
  // The newest first.
  void WriteTo(resp::Reply& reply, size_t count) const;

 private:
  struct Entry {
    Event event;
    std::string client;
    int64_t count;
    int64_t id;
    int64_t created_ms;
    int64_t updated_ms;
  };

  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  int64_t next_id_ = 0;
};

}  // namespace scoria::server
