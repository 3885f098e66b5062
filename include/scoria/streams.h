#pragma once

#include <compare>
#include <limits>

#include "scoria/common.h"

namespace scoria {

struct StreamId {
  uint64_t ms = 0;
  uint64_t seq = 0;

  static constexpr StreamId Max() { return {~uint64_t{0}, ~uint64_t{0}}; }
  // The neighbouring ids; nullopt at either end.
  std::optional<StreamId> Next() const;
  std::optional<StreamId> Previous() const;
  // As in "1526919030474-55".
  std::string ToString() const;

  friend auto operator<=>(const StreamId&, const StreamId&) = default;
};
using StreamIds = absl::Span<const StreamId>;

// Of an entry that XREADGROUP with CLAIM returns: its state before that. Zeros for a new entry.
struct StreamDelivery {
  std::chrono::milliseconds idle = {};
  int64_t count = 0;
};

struct StreamEntryView {
  StreamId id;
  // Names may repeat. Empty only for a pending entry that has been deleted from the stream.
  absl::Span<const NameValue> fields = {};
  StreamDelivery earlier = {};
};
using StreamVisitor = absl::FunctionRef<bool(const StreamEntryView&)>;

struct StreamEntry {
  explicit StreamEntry(const StreamEntryView& view)
      : id(view.id), fields(view.fields.begin(), view.fields.end()), earlier(view.earlier) {}

  StreamId id;
  std::vector<std::pair<std::string, std::string>> fields;
  StreamDelivery earlier;
};

inline constexpr uint64_t kAllEntries = std::numeric_limits<uint64_t>::max();

struct StreamRange {
  // Both are included.
  StreamId first = {};
  StreamId last = StreamId::Max();
  uint64_t count = kAllEntries;
  bool reverse = false;
};

// What deleting an entry does about the groups that have not acknowledged it.
enum class StreamRefs {
  kKeep,    // KEEPREF: it stays on their pending lists
  kDelete,  // DELREF: it leaves their pending lists
  kAcked,   // ACKED: it is not deleted
};

enum class StreamDeletion { kMissing = -1, kDeleted = 1, kStillReferenced = 2 };

struct StreamTrim {
  // MAXLEN or MINID: how many entries to keep, or the least id to keep.
  std::variant<uint64_t, StreamId> keep;
  // With StreamRefs::kKeep, removes only whole runs of up to 100 entries, which is cheaper.
  bool approximate = false;
  // The most entries that an approximate trim removes; zero for no limit.
  uint64_t limit = 10'000;
  StreamRefs refs = StreamRefs::kKeep;
};

struct XAddOptions {
  // The parts of the id. One that is left out is chosen: `ms` by the clock, and then `seq` too.
  std::optional<uint64_t> ms = {};
  std::optional<uint64_t> seq = {};
  bool create = true;  // false is NOMKSTREAM
  std::optional<StreamTrim> trim = {};
};

struct XSetIdOptions {
  std::optional<uint64_t> entries_added = {};
  // Zero leaves it as it is.
  StreamId max_deleted = {};
};

// A stream to read, and where to start.
struct StreamSource {
  enum class From {
    kNew,        // "$" of XREAD: what is added from now on; ">" of XREADGROUP: what is undelivered
    kLastEntry,  // "+", for XREAD only
  };
  std::string_view key;
  // After this id. For a group that means among the consumer's own pending entries.
  std::variant<StreamId, From> from = From::kNew;
};
using StreamSources = absl::Span<const StreamSource>;
// `source` is an index into the sources, and never falls from one visit to the next.
using StreamSourceVisitor = absl::FunctionRef<bool(size_t source, const StreamEntryView&)>;
// The entries read from each source.
using StreamBatches = std::vector<std::vector<StreamEntry>>;

// A member of a consumer group. Using one creates it.
struct StreamConsumer {
  std::string_view group;
  std::string_view name;
};

struct XReadGroupOptions {
  uint64_t count = kAllEntries;  // for each source
  bool no_ack = false;
  // CLAIM: before new entries, take those pending for at least this long, the longest idle first.
  // As in Redis, it applies only to the sources before the first that reads history.
  std::optional<std::chrono::milliseconds> claim = {};
};

// Where a group stands in its stream.
struct GroupPosition {
  // nullopt is the stream's last id.
  std::optional<StreamId> last_delivered = {};
  std::optional<uint64_t> entries_read = {};
};

struct XClaimOptions {
  std::chrono::milliseconds min_idle = {};
  // The delivery to record: this long ago, or at this time. One in the future counts as now.
  std::variant<std::chrono::milliseconds, Deadline> delivered = {};
  std::optional<int64_t> deliveries = {};  // RETRYCOUNT
  // Also claims entries that are not pending.
  bool force = false;
  // Returns no fields, and does not count as a delivery.
  bool just_id = false;
  // Moves the group's last delivered id up to this.
  StreamId last_id = {};
};

struct XAutoClaimOptions {
  std::chrono::milliseconds min_idle = {};
  StreamId start = {};
  // The most to claim or drop. Ten times as many are looked at.
  uint64_t count = 100;
  bool just_id = false;
};

struct AutoClaimed {
  // Where to go on; zero at the end.
  StreamId next = {};
  std::vector<StreamEntry> claimed = {};
  // Pending entries that were dropped because the stream no longer has them.
  std::vector<StreamId> deleted = {};
};

struct XNackOptions {
  // What becomes of the count of deliveries: one less, the same, or the greatest possible.
  enum class Mode { kSilent, kFail, kFatal } mode = Mode::kFail;
  std::optional<int64_t> deliveries = {};  // RETRYCOUNT, which overrides the mode
  // Also releases entries that are not pending.
  bool force = false;
};

struct PendingSummary {
  uint64_t count = 0;
  StreamId first = {};
  StreamId last = {};
  // Those with pending entries, in order of name.
  std::vector<std::pair<std::string, uint64_t>> consumers = {};
};

struct PendingFilter {
  StreamRange range = {};
  std::chrono::milliseconds min_idle = {};
  std::optional<std::string_view> consumer = {};
};

struct PendingEntryView {
  StreamId id;
  // nullopt for an entry that XNack has released; its times then mean nothing.
  std::optional<std::string_view> consumer;
  Deadline delivered;
  std::chrono::milliseconds idle;
  int64_t deliveries;
};

struct StreamInfo {
  uint64_t length = 0;
  uint64_t runs = 0;  // the pieces that it is stored in
  StreamId first_id = {};
  StreamId last_id = {};
  StreamId max_deleted_id = {};
  uint64_t entries_added = 0;
  uint64_t groups = 0;
};

struct StreamGroupInfo {
  std::string name;
  uint64_t consumers = 0;
  uint64_t pending = 0;
  uint64_t released = 0;  // of the pending entries, those that no consumer owns
  StreamId last_delivered = {};
  // nullopt where deletions or an arbitrary position make them unknown.
  std::optional<uint64_t> entries_read = {};
  std::optional<int64_t> lag = {};
};

struct StreamConsumerInfo {
  std::string name;
  uint64_t pending = 0;
  // Its last attempt to read or claim, and its last success, with the time since each.
  Deadline seen = {};
  std::chrono::milliseconds idle = {};
  std::optional<Deadline> active = {};
  std::optional<std::chrono::milliseconds> inactive = {};
};

// Logs of entries in order of id, and the groups of consumers that share their reading. A stream
// exists until its key is deleted, even when empty. Finding an entry, pending or not, is O(log n).
//
// Unless a method says otherwise, a missing key is an empty stream, and a missing group fails with
// a NotFound status that starts with "NOGROUP".
class Streams {
 public:
  explicit Streams(const Context& context) : context_(context) {}

  // XADD. Returns the new id, or nullopt if the key is missing and `options.create` is false. Fails
  // with no fields, or unless the id is above every id that the stream has had.
  absl::StatusOr<std::optional<StreamId>> XAdd(std::string_view key,
                                               absl::Span<const NameValue> fields,
                                               const XAddOptions& options = {});
  // XLEN. O(1).
  absl::StatusOr<uint64_t> XLen(std::string_view key);
  // XRANGE and XREVRANGE.
  absl::StatusOr<std::vector<StreamEntry>> XRange(std::string_view key,
                                                  const StreamRange& range = {});
  absl::Status XRangeEach(std::string_view key, const StreamRange& range, StreamVisitor visit);
  // XTRIM. Returns the number of entries removed, and costs as much.
  absl::StatusOr<uint64_t> XTrim(std::string_view key, const StreamTrim& trim);
  // XDEL. Returns the number of entries removed.
  absl::StatusOr<uint64_t> XDel(std::string_view key, StreamIds ids);
  // XDELEX. Unless `refs` is kKeep, each id is looked up in every group.
  absl::StatusOr<std::vector<StreamDeletion>> XDelEx(std::string_view key, StreamIds ids,
                                                     StreamRefs refs);
  // XSETID. Fails if the key is missing, or the values contradict its entries.
  absl::Status XSetId(std::string_view key, StreamId last_id, const XSetIdOptions& options = {});

  // XREAD: up to `count` entries from each source.
  absl::StatusOr<StreamBatches> XRead(StreamSources sources, uint64_t count = kAllEntries);
  absl::Status XReadEach(StreamSources sources, uint64_t count, StreamSourceVisitor visit);
  // XREADGROUP. Only entries that were visited are delivered. `visit` may not use the database.
  absl::StatusOr<StreamBatches> XReadGroup(StreamConsumer consumer, StreamSources sources,
                                           const XReadGroupOptions& options = {});
  absl::Status XReadGroupEach(StreamConsumer consumer, StreamSources sources,
                              const XReadGroupOptions& options, StreamSourceVisitor visit);
  // The two with BLOCK. They wait for entries for up to `timeout`, or for ever if it is nullopt,
  // and then return empty batches. Readers are served in order of arrival. A read of a consumer's
  // history, or one in a transaction, never waits. A group's read fails if its key or group goes.
  // They return all that they read in memory, and by default read every entry: set `count` if the
  // backlog may be long.
  absl::StatusOr<StreamBatches> XReadBlocking(StreamSources sources,
                                              std::optional<std::chrono::milliseconds> timeout,
                                              uint64_t count = kAllEntries);
  absl::StatusOr<StreamBatches> XReadGroupBlocking(StreamConsumer consumer, StreamSources sources,
                                                   std::optional<std::chrono::milliseconds> timeout,
                                                   const XReadGroupOptions& options = {});

  // XGROUP CREATE. AlreadyExists if the group does. This and the next four fail if the key is
  // missing; XGroupCreateWithStream, which is MKSTREAM, creates it.
  absl::Status XGroupCreate(std::string_view key, std::string_view group, GroupPosition at = {});
  // XGROUP SETID.
  absl::Status XGroupSetId(std::string_view key, std::string_view group, GroupPosition at);
  // XGROUP DESTROY. False if there is no such group. O(consumers + pending entries).
  absl::StatusOr<bool> XGroupDestroy(std::string_view key, std::string_view group);
  // XGROUP CREATECONSUMER. False if it exists.
  absl::StatusOr<bool> XGroupCreateConsumer(std::string_view key, StreamConsumer consumer);
  // XGROUP DELCONSUMER. Returns the number of pending entries that go with it.
  absl::StatusOr<uint64_t> XGroupDelConsumer(std::string_view key, StreamConsumer consumer);
  absl::Status XGroupCreateWithStream(std::string_view key, std::string_view group,
                                      GroupPosition at = {});
  // False if the key or the group is missing.
  absl::StatusOr<bool> XGroupExists(std::string_view key, std::string_view group);

  // XACK. Returns how many were pending; zero if the group is missing.
  absl::StatusOr<uint64_t> XAck(std::string_view key, std::string_view group, StreamIds ids);
  // XACKDEL. kMissing is for an id that is not pending, and for all if the group is missing.
  absl::StatusOr<std::vector<StreamDeletion>> XAckDel(std::string_view key, std::string_view group,
                                                      StreamIds ids, StreamRefs refs);
  // XNACK. Takes entries from their consumers, to be claimed at once. Returns how many.
  absl::StatusOr<uint64_t> XNack(std::string_view key, std::string_view group, StreamIds ids,
                                 const XNackOptions& options = {});
  // XCLAIM. Pending entries that the stream no longer has are dropped.
  absl::StatusOr<std::vector<StreamEntry>> XClaim(std::string_view key, StreamConsumer consumer,
                                                  StreamIds ids, const XClaimOptions& options = {});
  // XAUTOCLAIM: XClaim() of the pending entries from `start` on that have been idle long enough.
  // Fails if the key or the group is missing, or `count` is zero. O(count * log n).
  absl::StatusOr<AutoClaimed> XAutoClaim(std::string_view key, StreamConsumer consumer,
                                         const XAutoClaimOptions& options = {});
  // XPENDING. The summary is O(consumers).
  absl::StatusOr<PendingSummary> XPending(std::string_view key, std::string_view group);
  absl::Status XPendingEach(std::string_view key, std::string_view group,
                            const PendingFilter& filter,
                            absl::FunctionRef<bool(const PendingEntryView&)> visit);

  // XINFO STREAM, GROUPS and CONSUMERS, the lists in order of name. NotFound if the key is missing.
  absl::StatusOr<StreamInfo> XInfo(std::string_view key);
  absl::StatusOr<std::vector<StreamGroupInfo>> XInfoGroups(std::string_view key);
  absl::StatusOr<std::vector<StreamConsumerInfo>> XInfoConsumers(std::string_view key,
                                                                 std::string_view group);

 private:
  const Context& context_;
};

}  // namespace scoria
