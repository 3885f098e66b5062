#include "commands/help.h"
#include "commands/stream_handlers.h"

namespace scoria::commands {
namespace {

using namespace streams;

constexpr KeySpec kSubcommandKey{.first = 2, .last = 2};
constexpr KeySpec kReadKeys{.find = FindReadKeys};
constexpr std::string_view kRefused = "Always fails: there is no idempotent XADD.";
constexpr std::string_view kTripsWatch = "Its changes abort a transaction that WATCHes the key.";

// clang-format off
constexpr CommandSpec kCommands[] = {
    {"xadd", -5, kWrite | kBlind | kFast, kFirstKey, XAdd,
     "key [NOMKSTREAM] [KEEPREF | DELREF | ACKED] [MAXLEN | MINID [= | ~] threshold [LIMIT count]] "
     "* | id field value [field value ...]",
     "Appends an entry to a stream, and may trim it.", "O(1), and O(entries trimmed)",
     "IDMP and IDMPAUTO are refused. Trims as XTRIM does."},
    {"xtrim", -4, kWrite | kBlind, kFirstKey, XTrim,
     "key MAXLEN | MINID [= | ~] threshold [LIMIT count] [KEEPREF | DELREF | ACKED]",
     "Removes a stream's oldest entries.", "O(entries removed)",
     "Runs end at 100 entries or 4 KB as in Redis, but bytes are counted differently, so ~ may "
     "leave another number of large entries."},
    {"xlen", 2, kRead | kFast, kFirstKey, XLen, "key", "Counts a stream's entries."},
    {"xrange", -4, kRead, kFirstKey, XRange, "key first last [COUNT count]",
     "Gets the entries between two ids.", "O(log n + returned)"},
    {"xrevrange", -4, kRead, kFirstKey, XRevRange, "key last first [COUNT count]",
     "Gets the entries between two ids, newest first.", "O(log n + returned)"},
    {"xdel", -3, kWrite | kBlind | kFast, kFirstKey, XDel, "key id [id ...]", "Deletes entries.",
     "O(log n) for each id"},
    {"xdelex", -5, kWrite | kBlind | kFast, kFirstKey, XDelEx,
     "key [KEEPREF | DELREF | ACKED] IDS numids id [id ...]",
     "Deletes entries, minding the groups that still need them.",
     "O(log n) for each id; with DELREF or ACKED, in each group"},
    {"xsetid", -3, kWrite | kBlind | kFast, kFirstKey, XSetId,
     "key last-id [ENTRIESADDED count] [MAXDELETEDID id]", "Sets a stream's last id and counters.",
     "O(log n)", kTripsWatch},
    {"xread", -4, kRead | kBlocking, kReadKeys, XRead,
     "[COUNT count] [BLOCK ms] STREAMS key [key ...] id [id ...]",
     "Gets the entries after an id from several streams, and may wait for some.",
     "O(log n + returned) for each stream"},
    {"xreadgroup", -7, kWrite | kBlocking, kReadKeys, XReadGroup,
     "GROUP group consumer [COUNT count] [BLOCK ms] [CLAIM min-idle-ms] [NOACK] "
     "STREAMS key [key ...] id [id ...]",
     "Delivers new or pending entries to a consumer, and may wait for some.",
     "O(log n) for each entry. A group's first CLAIM indexes its pending entries by time"},
    {"xack", -4, kWrite | kBlind | kFast, kFirstKey, XAck, "key group id [id ...]",
     "Takes entries off a group's pending list.", "O(log n) for each id"},
    {"xackdel", -6, kWrite | kBlind | kFast, kFirstKey, XAckDel,
     "key group [KEEPREF | DELREF | ACKED] IDS numids id [id ...]",
     "Acknowledges entries and deletes them.",
     "O(log n) for each id; with DELREF or ACKED, in each group"},
    {"xnack", -7, kWrite | kBlind | kFast, kFirstKey, XNack,
     "key group SILENT | FAIL | FATAL IDS numids id [id ...] [RETRYCOUNT count] [FORCE]",
     "Gives pending entries back, for any consumer to claim at once.", "O(log n) for each id",
     kTripsWatch},
    {"xclaim", -6, kWrite | kBlind | kFast, kFirstKey, XClaim,
     "key group consumer min-idle-ms id [id ...] [IDLE ms] [TIME unix-ms] [RETRYCOUNT count] "
     "[FORCE] [JUSTID] [LASTID id]",
     "Moves pending entries to a consumer.", "O(log n) for each id"},
    {"xautoclaim", -6, kWrite | kBlind | kFast, kFirstKey, XAutoClaim,
     "key group consumer min-idle-ms start [COUNT count] [JUSTID]",
     "Moves the next idle pending entries to a consumer.", "O(count * log n)"},
    {"xpending", -3, kRead, kFirstKey, XPending,
     "key group [[IDLE min-idle-ms] first last count [consumer]]",
     "Sums up or lists a group's pending entries.",
     "O(consumers) for the summary; otherwise O(log n + entries looked at)"},
    {"xcfgset", -2, kWrite | kBlind | kFast, kFirstKey, RefuseIdempotence,
     "key [IDMP-DURATION seconds] [IDMP-MAXSIZE count]", "Would configure idempotent XADD.", "O(1)",
     kRefused},
    {"xidmprecord", 5, kWrite | kBlind | kFast, kFirstKey, RefuseIdempotence, "key producer message id",
     "Would record an idempotent XADD.", "O(1)", kRefused},

    {"xgroup", -2, 0, {}, nullptr, "subcommand ...", "Manages consumer groups.", "O(1)",
     "Its changes, and a read or claim that creates a consumer, abort a transaction that WATCHes "
     "the key."},
    HelpRow("xgroup|help"),
    {"xgroup|create", -5, kWrite | kBlind, kSubcommandKey, XGroupCreate,
     "key group id | $ [MKSTREAM] [ENTRIESREAD count]", "Creates a group that reads after an id."},
    {"xgroup|setid", -5, kWrite | kBlind, kSubcommandKey, XGroupSetId,
     "key group id | $ [ENTRIESREAD count]", "Moves a group to read after another id."},
    {"xgroup|destroy", 4, kWrite | kBlind, kSubcommandKey, XGroupDestroy, "key group", "Deletes a group.",
     "O(consumers + pending entries)"},
    {"xgroup|createconsumer", 5, kWrite | kBlind, kSubcommandKey, XGroupCreateConsumer,
     "key group consumer", "Adds a consumer to a group."},
    {"xgroup|delconsumer", 5, kWrite | kBlind, kSubcommandKey, XGroupDelConsumer, "key group consumer",
     "Deletes a consumer and its pending entries.", "O(its pending entries)"},
    HelpRow("xgroup|help"),

    {"xinfo", -2, 0, {}, nullptr, "subcommand ...", "Describes streams, groups and consumers."},
    HelpRow("xinfo|help"),
    {"xinfo|stream", -3, kRead, kSubcommandKey, XInfoStream, "key [FULL [COUNT count]]",
     "Describes a stream; with FULL, its entries, groups and consumers too.",
     "O(log n); with FULL, O(returned)",
     "radix-tree-keys is the number of runs, and radix-tree-nodes is one more. The fields about "
     "idempotent XADD are constant."},
    {"xinfo|groups", 3, kRead, kSubcommandKey, XInfoGroups, "key", "Describes a stream's groups.",
     "O(groups)"},
    {"xinfo|consumers", 4, kRead, kSubcommandKey, XInfoConsumers, "key group",
     "Describes a group's consumers.", "O(consumers)"},
    HelpRow("xinfo|help"),
};
// clang-format on

}  // namespace

CommandGroup StreamCommands() { return {"stream", kCommands}; }

}  // namespace scoria::commands
