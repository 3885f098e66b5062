#pragma once

#include "scoria/bitmaps.h"
#include "scoria/blocking.h"
#include "scoria/geo.h"
#include "scoria/hashes.h"
#include "scoria/hyperloglogs.h"
#include "scoria/keys.h"
#include "scoria/lists.h"
#include "scoria/scripts.h"
#include "scoria/sets.h"
#include "scoria/sorted_sets.h"
#include "scoria/sorting.h"
#include "scoria/streams.h"
#include "scoria/strings.h"

namespace scoria {

struct RestoreKeyOptions {
  // One that has passed leaves the key missing.
  std::optional<Deadline> deadline = {};
  bool replace = false;
};

// Every command: what a Db, a Transaction and a Snapshot all offer. Each family has its own header,
// and scoria/common.h has the conventions.
class Commands : public Keys,
                 public Strings,
                 public Bitmaps,
                 public HyperLogLogs,
                 public Lists,
                 public Hashes,
                 public Sets,
                 public SortedSets,
                 public Geo,
                 public Streams,
                 public Sorting,
                 public Scripts,
                 public Blocking {
 public:
  explicit Commands(const Context& context)
      : Keys(context),
        Strings(context),
        Bitmaps(context),
        HyperLogLogs(context),
        Lists(context),
        Hashes(context),
        Sets(context),
        SortedSets(context),
        Geo(context),
        Streams(context),
        Sorting(context),
        Scripts(context),
        Blocking(context),
        context_(context) {}

  // Runs any data command by name, and returns what a RESP2 client would get, whole. An error
  // reply, a script's too, is a failed status. Commands that need a connection (MULTI, WATCH,
  // SELECT, SUBSCRIBE and their kin) are refused with FailedPrecondition.
  absl::StatusOr<Value> Execute(Names command);

  // DUMP: the value, in the form that RESTORE takes here or in Redis. nullopt if the key is
  // missing. O(size), and fails above 512 MB.
  absl::StatusOr<std::optional<std::string>> DumpKey(std::string_view key);
  // RESTORE. AlreadyExists if the key does and may not be replaced. Checks all of the payload.
  absl::Status RestoreKey(std::string_view key, std::string_view payload,
                          const RestoreKeyOptions& options = {});
  // OBJECT ENCODING: Redis's name for the nearest of its encodings. nullopt if the key is missing.
  absl::StatusOr<std::optional<std::string_view>> ObjectEncoding(std::string_view key);
  // MEMORY USAGE: the bytes of the key's rows before compression, estimated from `samples` of them,
  // or from all if that is zero. nullopt if the key is missing.
  absl::StatusOr<std::optional<uint64_t>> MemoryUsage(std::string_view key, uint32_t samples = 256);
  // PUBLISH, to the clients of a Server. Returns how many listen.
  absl::StatusOr<uint64_t> Publish(std::string_view channel, std::string_view message);

 protected:
  const Context& context() const { return context_; }

 private:
  const Context& context_;
};

}  // namespace scoria
