#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "commands/spec.h"

namespace scoria::server {

// The latest commands that ran long, for SLOWLOG. Thread-safe.
class SlowLog {
 public:
  struct Entry {
    int64_t id;
    int64_t unix_seconds;
    int64_t micros;
    // Shortened, and without secrets.
    std::vector<std::string> words;
    std::string address;
    std::string client_name;
  };

  // Fills in the first two fields of `entry`, and its words.
  void Add(Entry entry, const commands::CommandSpec& spec, Names words, size_t max_entries);
  // The newest first.
  std::vector<Entry> Latest(size_t count) const;
  size_t size() const;
  void Clear();

 private:
  mutable std::mutex mutex_;
  std::deque<Entry> entries_;
  int64_t next_id_ = 0;
};

// The worst delay of each recent second that had one, by kind of event, for LATENCY. Thread-safe.
class LatencyLog {
 public:
  struct Spike {
    int64_t unix_seconds;
    int64_t millis;
  };
  struct History {
    std::deque<Spike> spikes;  // oldest first, and never empty
    int64_t worst_millis = 0;
  };
  using Events = std::map<std::string, History, std::less<>>;

  void Add(std::string_view event, int64_t millis);
  Events All() const;
  // Forgets the named events, or all if none is named. Returns how many there were.
  size_t Reset(Names events);

 private:
  mutable std::mutex mutex_;
  Events events_;
};

}  // namespace scoria::server
