#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "scoria/streams.h"

// The logical contents of a database, as a stream of calls. Every format has a reader that makes
// these calls and a writer that takes them, and so has the store.
namespace scoria::dump {

// Deadlines and other moments are Unix milliseconds. A deadline of zero is none.
struct Key {
  int db = 0;
  std::string_view name;
  KeyType type = KeyType::kString;
  int64_t deadline = 0;
  // The store knows these two ahead, and writers rely on them; readers leave them zero. They are
  // the number of elements or stream entries, and a time before which no hash field expires, which
  // is zero only if none ever does.
  uint64_t size = 0;
  int64_t field_deadline = 0;
};

// A string's bytes, or one item of a list, set, sorted set or hash.
struct Element {
  std::string_view bytes;  // of a hash, the field
  std::string_view value = {};
  double score = 0;
  int64_t deadline = 0;
};

// All of a stream but its entries.
struct StreamState {
  struct Consumer {
    std::string name;
    int64_t seen = 0;
    int64_t active = -1;  // never
  };
  struct Pending {
    static constexpr uint32_t kReleased = ~uint32_t{0};

    StreamId id;
    int64_t delivered = 0;
    uint64_t deliveries = 0;
    // An index into the group's consumers, unless XNACK took it from its owner.
    uint32_t consumer = kReleased;
    // Released entries are delivered again in the order of this.
    uint32_t release_rank = 0;
  };
  struct Group {
    std::string name;
    StreamId last_delivered;
    std::optional<uint64_t> entries_read;
    std::vector<Consumer> consumers;
    std::vector<Pending> pending;  // ascending

    // Null if the entry is not pending.
    Pending* Find(StreamId id);
    // The entries that have no consumer, by rank.
    std::vector<Pending> Released() const;
  };

  StreamId last_id;
  StreamId max_deleted;
  uint64_t entries_added = 0;
  std::vector<Group> groups;
};

// Any method may raise a Fault, or BadInput for data that contradicts itself. Views are valid only
// during the call, except that a key's name lasts until the key ends.
class Sink {
 public:
  virtual ~Sink() = default;

  // Returns false to pass over the key, of which nothing more then arrives.
  virtual bool BeginKey(const Key& key) = 0;
  // Once for a string, and in order for a list.
  virtual void Add(const Element& element) = 0;
  // In ascending order. `words` are fields and values in turn.
  virtual void AddEntry(StreamId id, Names words) = 0;
  // Once for each stream. The store gives it before the entries, and writers rely on that.
  virtual void SetStreamState(StreamState state) = 0;
  virtual void EndKey() = 0;

  virtual void AddLibrary(std::string_view source) = 0;
};

class FileWriter : public Sink {
 public:
  // Ends the file, and flushes its Output.
  virtual void Finish() = 0;
};

// What a reader gives its records to.
class Destination : public Sink {
 public:
  // BeginKey() in a database whose number is from a file, and so may be out of range.
  bool BeginKeyIn(uint64_t db, Key key);
  // Data that scoria cannot hold: `what` is a phrase such as "an array". If a key is open, this
  // ends it, and what has arrived of it is void. `key` is nullopt for data outside any key.
  virtual void Unsupported(uint64_t db, std::optional<std::string_view> key,
                           std::string_view what) = 0;
};

// Input that is not what its format says.
struct BadInput {
  std::string cause;
  // Where the faulty record starts, if the reader knows better than where it has got to.
  std::optional<uint64_t> offset = {};
  // From 1, in a file of text.
  std::optional<uint64_t> line = {};
};
[[noreturn]] inline void Reject(std::string cause) { throw BadInput{std::move(cause)}; }

// In a file, unlike in a Key, a time of zero or less is a deadline that has passed.
inline int64_t AsDeadline(int64_t time) { return time > 0 ? time : 1; }

// Ends the cause of a BadInput that concerns a key.
std::string KeyNote(std::string_view key);

// Rejects pending entries that are out of order or name no consumer, and names that are used twice.
void CheckStreamState(const StreamState& state);

// Why a key of a database that scoria lacks is unsupported.
std::string DatabaseBeyond();

}  // namespace scoria::dump
