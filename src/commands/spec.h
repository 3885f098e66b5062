#pragma once

#include <cstdint>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "scoria/common.h"

namespace scoria::commands {

struct Call;

enum Flag : uint32_t {
  // A command with either of these runs inside an edit, with its keys locked.
  kRead = 1U << 0,
  kWrite = 1U << 1,
  // Locks all keys: always, or only inside MULTI.
  kEverything = 1U << 2,
  kScansKeys = 1U << 3,
  // Not a kWrite, but held by CLIENT PAUSE WRITE and refused in a read-only script, as in Redis.
  kLikeWrite = 1U << 4,
  // EVAL, FCALL and their kin.
  kRunsScript = 1U << 5,
  // Constant or logarithmic time. If it touches no data, it is also safe to run twice.
  kFast = 1U << 6,
  // Never runs on an event loop.
  kWaits = 1U << 7,
  // Runs at once inside MULTI, or is refused there.
  kNotQueued = 1U << 8,
  kNoMulti = 1U << 9,
  kNoScript = 1U << 10,
  kNoAuth = 1U << 11,
  kAdmin = 1U << 12,
  kDangerous = 1U << 13,
  kBlocking = 1U << 14,
  // A write that, like a read, reports a missing key as a miss.
  kGets = 1U << 15,

  // For access control. With none of these, a read needs permission to read its keys, and a write
  // to read and write them.
  // Learns only whether keys exist or how large they are, and needs neither permission.
  kGlances = 1U << 16,
  // A write that needs only permission to read.
  kAsReader = 1U << 17,
  // The keys that it writes need no permission to read.
  kBlind = 1U << 18,
  // Writes only its first key, and reads the others.
  kStore = 1U << 19,
  // Writes its other keys unread, having read its first, or having taken from it.
  kCopies = 1U << 20,
  kMoves = 1U << 21,
};

using KeyList = absl::InlinedVector<std::string_view, 16>;

// Where a command's keys are. Positions count from the command's name, which is 0.
struct KeySpec {
  // Every `step`th word from `first` to `last`; a negative `last` counts from the end.
  int first = 0;
  int last = 0;
  int step = 1;
  // And then a number of keys at this position, followed by those keys, `step` apart.
  int count_at = 0;
  // And then what this adds. It returns true if the command may touch keys that it cannot name.
  bool (*find)(Names words, KeyList& keys) = nullptr;

  // Returns what `find` does. Malformed commands give the keys that can be found.
  bool Collect(Names words, KeyList& keys) const;
};

inline constexpr KeySpec kFirstKey{.first = 1, .last = 1};
inline constexpr KeySpec kFirstTwoKeys{.first = 1, .last = 2};
inline constexpr KeySpec kSubcommandKey{.first = 2, .last = 2};
inline constexpr KeySpec kAllKeys{.first = 1, .last = -1};

// One row of the command table. Dispatch, locking, access control, COMMAND and docs/commands.md all
// come from it.
struct CommandSpec {
  // In lower case. A subcommand is "object|encoding", and needs a row "object" too, whose `run` is
  // null unless it can stand alone.
  std::string_view name;
  // Counting the name; a negative number is a minimum.
  int arity;
  uint32_t flags = 0;
  KeySpec keys = {};
  absl::Status (*run)(Call& call) = nullptr;
  // For the manual: the arguments, one sentence on what it does, what it costs, and how it differs
  // from Redis, if it does.
  std::string_view syntax = {};
  std::string_view summary = {};
  std::string_view cost = "O(1)";
  std::string_view differs = {};

  bool Has(uint32_t any_of) const { return (flags & any_of) != 0; }
  bool CountsAsWrite() const { return Has(kWrite | kLikeWrite); }
  // Whether it may be abandoned and run again: it does nothing that dropping an edit leaves behind.
  bool Repeatable() const { return Has(kRead | kWrite | kFast); }
};

// Commands of one of Redis's groups, such as "string" or "sorted-set".
struct CommandGroup {
  std::string_view name;
  absl::Span<const CommandSpec> commands;
};

}  // namespace scoria::commands
