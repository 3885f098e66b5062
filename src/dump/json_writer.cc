#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "dump/json_lines.h"
#include "util/numbers.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::dump::jsonl {
namespace {

using Json = nlohmann::ordered_json;
using Pending = StreamState::Pending;

// A line ends at about this size, with each element counted as a few bytes more than it has.
constexpr size_t kLineBytes = size_t{1} << 20;
constexpr size_t kElementOverhead = 8;

// An escape takes up to six bytes, so a large bitmap would outgrow the longest line that is read.
bool SwellsAsText(std::string_view bytes) {
  constexpr size_t kHarmlessBytes = size_t{16} << 20;
  const auto escaped = [](char c) { return absl::ascii_iscntrl(c) || c == '"' || c == '\\'; };
  return bytes.size() > kHarmlessBytes &&
         std::cmp_greater(std::ranges::count_if(bytes, escaped), bytes.size() / 8);
}

// Text as it is, and other bytes in base 64.
Json FromBytes(std::string_view bytes) {
  if (!SwellsAsText(bytes)) {
    Json text = bytes;
    // Two ways of dealing with invalid bytes agree only if there are none.
    if (std::ranges::all_of(bytes, absl::ascii_isascii) ||
        text.dump(-1, ' ', false, Json::error_handler_t::ignore) ==
            text.dump(-1, ' ', false, Json::error_handler_t::replace)) {
      return text;
    }
  }
  return {{"base64", absl::Base64Escape(ToAbsl(bytes))}};
}

Json FromGroup(const StreamState::Group& group) {
  Json consumers = Json::array();
  for (const StreamState::Consumer& consumer : group.consumers) {
    consumers.push_back({{"name", FromBytes(consumer.name)},
                         {"seen_ms", consumer.seen},
                         {"active_ms", consumer.active}});
  }
  Json entries = Json::array();
  for (const Pending& pending : group.pending) {
    const bool owned = pending.consumer != Pending::kReleased;
    entries.push_back({{"id", pending.id.ToString()},
                       {"consumer", owned ? consumers[pending.consumer]["name"] : Json()},
                       {"delivered_ms", pending.delivered},
                       {"deliveries", pending.deliveries}});
    if (!owned) entries.back()["release_rank"] = pending.release_rank;
  }
  return {{"name", FromBytes(group.name)},
          {"last_delivered_id", group.last_delivered.ToString()},
          {"entries_read", group.entries_read ? Json(*group.entries_read) : Json()},
          {"consumers", std::move(consumers)},
          {"pending", std::move(entries)}};
}

class Writer final : public FileWriter {
 public:
  explicit Writer(Output& out) : out_(out) {}

  bool BeginKey(const Key& key) override {
    key_ = key;
    BeginLine();
    return true;
  }

  void Add(const Element& element) override {
    if (key_.type == KeyType::kString) {
      value_ = FromBytes(element.bytes);
      return;
    }
    MakeRoom(element.bytes.size() + element.value.size());
    Json item = FromBytes(element.bytes);
    if (key_.type == KeyType::kSortedSet) {
      const double score = element.score;
      item = Json::array(
          {std::move(item), std::isinf(score) ? Json(NumberText(score).view()) : Json(score)});
    } else if (key_.type == KeyType::kHash) {
      item = Json::array({std::move(item), FromBytes(element.value)});
      if (element.deadline != 0) item.push_back(element.deadline);
    }
    value_.push_back(std::move(item));
  }

  void AddEntry(StreamId id, Names words) override {
    Json fields = Json::array();
    size_t bytes = 0;
    for (const std::string_view word : words) {
      fields.push_back(FromBytes(word));
      bytes += word.size() + kElementOverhead;
    }
    MakeRoom(bytes);
    value_.push_back(Json::array({id.ToString(), std::move(fields)}));
  }

  void SetStreamState(StreamState state) override {
    line_["last_id"] = state.last_id.ToString();
    line_["max_deleted_id"] = state.max_deleted.ToString();
    line_["entries_added"] = state.entries_added;
    Json& groups = line_["groups"] = Json::array();
    for (const StreamState::Group& group : state.groups) groups.push_back(FromGroup(group));
  }

  void EndKey() override {
    line_["value"] = std::move(value_);
    WriteLine(line_);
  }

  void AddLibrary(std::string_view source) override {
    WriteLine({{"type", "library"}, {"value", FromBytes(source)}});
  }

  void Finish() override {
    // A file of no bytes is what a failed transfer leaves, and is refused as such.
    if (!written_) out_.WriteByte('\n');
    out_.Flush();
  }

 private:
  void BeginLine() {
    line_ = {{"db", key_.db},
             {"key", FromBytes(key_.name)},
             {"type", TypeName(key_.type)},
             {"expires_ms", key_.deadline != 0 ? Json(key_.deadline) : Json()}};
    value_ = Json::array();
    line_bytes_ = 0;
  }

  void MakeRoom(size_t bytes) {
    if (line_bytes_ != 0 && line_bytes_ + bytes > kLineBytes) {
      line_["more"] = true;
      EndKey();
      BeginLine();
    }
    line_bytes_ += bytes + kElementOverhead;
  }

  void WriteLine(const Json& line) {
    written_ = true;
    const std::string text = line.dump();
    if (text.size() >= Input::kMaxRun) {
      Raise(absl::ResourceExhaustedError(
          "a line of the dump would be over the limit of 1 GB; use another format"));
    }
    out_.Write(text);
    out_.WriteByte('\n');
  }

  Output& out_;
  Key key_;
  Json line_;
  Json value_;
  size_t line_bytes_ = 0;
  bool written_ = false;
};

}  // namespace

std::unique_ptr<FileWriter> NewWriter(Output& out) { return std::make_unique<Writer>(out); }

}  // namespace scoria::dump::jsonl
