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

// Every typed command: what a Db and a Transaction both offer. Each family has its own header, and
// scoria/common.h has the conventions.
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
        Blocking(context) {}
};

}  // namespace scoria
