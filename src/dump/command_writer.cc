#include <set>

#include "dump/command_file.h"
#include "resp/reply.h"
#include "util/numbers.h"
#include "util/text.h"

namespace scoria::dump::aof {
namespace {

using Group = StreamState::Group;
using Pending = StreamState::Pending;

// One command adds elements until it has about this many words or bytes.
constexpr size_t kBatchWords = 512;
constexpr size_t kBatchBytes = size_t{256} << 10;

class Writer final : public FileWriter {
 public:
  explicit Writer(Output& out) : out_(out) { Write({"SELECT", "0"}); }

  bool BeginKey(const Key& key) override {
    if (key.db != key_.db) Write({"SELECT", Cat(key.db)});
    key_ = key;
    if (key.type != KeyType::kString) Write({"DEL", key.name});
    return true;
  }

  void Add(const Element& element) override {
    if (key_.type == KeyType::kString) return Write({"SET", key_.name, element.bytes});
    if (words_ == 0) {
      AddWord(AddCommand());
      AddWord(key_.name);
    }
    if (key_.type == KeyType::kSortedSet) AddWord(NumberText(element.score).view());
    AddWord(element.bytes);
    if (key_.type == KeyType::kHash) AddWord(element.value);
    if (element.deadline != 0) {
      Write({"HPEXPIREAT", key_.name, Cat(element.deadline), "FIELDS", "1", element.bytes});
    } else if (words_ >= kBatchWords || command_.mark() >= kBatchBytes) {
      EndCommand();
    }
  }

  void SetStreamState(StreamState state) override {
    state_ = std::move(state);
    for (const Group& group : state_.groups) {
      for (const Pending& pending : group.pending) awaited_.insert(pending.id);
    }
    // Making a group is the one way to make a stream without an entry.
    Write({"XGROUP", "CREATE", key_.name, "", "0", "MKSTREAM"});
    Write({"XGROUP", "DESTROY", key_.name, ""});
  }

  void AddEntry(StreamId id, Names words) override {
    AddStandIns(id);
    awaited_.erase(id);
    if (!first_entry_) first_entry_ = id;
    Write({"XADD", key_.name, id.ToString()}, words);
  }

  void EndKey() override {
    EndCommand();
    if (key_.type == KeyType::kStream) EndStream();
    if (key_.deadline != 0) Write({"PEXPIREAT", key_.name, Cat(key_.deadline)});
  }

  void AddLibrary(std::string_view source) override {
    Write({"FUNCTION", "LOAD", "REPLACE", source});
  }

  void Finish() override { out_.Flush(); }

 private:
  std::string_view AddCommand() const {
    if (key_.type == KeyType::kList) return "RPUSH";
    if (key_.type == KeyType::kSet) return "SADD";
    return key_.type == KeyType::kHash ? "HSET" : "ZADD";
  }

  // Only an entry that exists can be claimed. So one that is deleted but still pending is added,
  // claimed and then removed.
  void AddStandIns(std::optional<StreamId> before) {
    while (!awaited_.empty() && (!before || *awaited_.begin() < *before)) {
      const StreamId id = awaited_.extract(awaited_.begin()).value();
      Write({"XADD", key_.name, id.ToString(), "", ""});
      stand_ins_.push_back(id);
    }
  }

  void EndStream() {
    AddStandIns(std::nullopt);
    for (const Group& group : state_.groups) WriteGroup(group);
    // Those before the first entry are trimmed, which leaves the greatest deleted ID alone.
    for (const StreamId id : stand_ins_) {
      if (first_entry_ && id > *first_entry_) Write({"XDEL", key_.name, id.ToString()});
    }
    if (!stand_ins_.empty()) Write({"XTRIM", key_.name, "MAXLEN", Cat(key_.size)});
    stand_ins_.clear();
    first_entry_.reset();
    Write({"XSETID", key_.name, state_.last_id.ToString(), "ENTRIESADDED",
           Cat(state_.entries_added), "MAXDELETEDID", state_.max_deleted.ToString()});
    for (const Group& group : state_.groups) {
      Write({"XGROUP", "SETID", key_.name, group.name, group.last_delivered.ToString(),
             "ENTRIESREAD", group.entries_read ? Cat(*group.entries_read) : "-1"});
    }
  }

  void WriteGroup(const Group& group) {
    Write({"XGROUP", "CREATE", key_.name, group.name, "0"});
    for (const StreamState::Consumer& consumer : group.consumers) {
      Write({"XGROUP", "CREATECONSUMER", key_.name, group.name, consumer.name});
    }
    for (const Pending& pending : group.pending) {
      if (pending.consumer == Pending::kReleased) continue;
      Write({"XCLAIM", key_.name, group.name, group.consumers[pending.consumer].name, "0",
             pending.id.ToString(), "TIME", Cat(pending.delivered), "RETRYCOUNT",
             Cat(pending.deliveries), "JUSTID", "FORCE"});
    }
    for (const Pending& pending : group.Released()) {
      Write({"XNACK", key_.name, group.name, "FAIL", "IDS", "1", pending.id.ToString(),
             "RETRYCOUNT", Cat(pending.deliveries), "FORCE"});
    }
  }

  void AddWord(std::string_view word) {
    command_.Bulk(word);
    ++words_;
  }

  void EndCommand() {
    if (words_ == 0) return;
    command_.CloseArray(0, std::exchange(words_, 0));
    out_.Write(command_.bytes());
    command_.Truncate(0);
  }

  void Write(Names words, Names more = {}) {
    EndCommand();
    for (const std::string_view word : words) AddWord(word);
    for (const std::string_view word : more) AddWord(word);
    EndCommand();
  }

  Output& out_;
  resp::Reply command_;
  size_t words_ = 0;
  Key key_;
  StreamState state_;
  std::set<StreamId> awaited_;  // pending, and not yet added
  std::vector<StreamId> stand_ins_;
  std::optional<StreamId> first_entry_;
};

}  // namespace

std::unique_ptr<FileWriter> NewWriter(Output& out) { return std::make_unique<Writer>(out); }

}  // namespace scoria::dump::aof
