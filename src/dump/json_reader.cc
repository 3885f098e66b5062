#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "dump/json_lines.h"
#include "dump/packed.h"
#include "util/text.h"

namespace scoria::dump::jsonl {
namespace {

using Json = nlohmann::json;
using Pending = StreamState::Pending;

[[noreturn]] void Expected(std::string_view what, const Json& found) {
  constexpr size_t kMaxShown = 60;
  // Printing or copying a structure would recurse as deep as the file likes.
  const std::string shown = found.is_structured()
                                ? Cat("this ", found.type_name(), " of ", found.size())
                                : found.dump(-1, ' ', true).substr(0, kMaxShown);
  Reject(Cat("expected ", what, ", not ", shown));
}

// A misspelt field would otherwise lose what it holds.
void RequireObject(const Json& object, std::initializer_list<std::string_view> known) {
  if (!object.is_object()) Expected("an object", object);
  for (const auto& field : object.items()) {
    if (std::ranges::find(known, field.key()) == known.end()) {
      Reject(Cat("the field ", Quoted(field.key()), " is unknown"));
    }
  }
}

// Null if the field is absent or null.
const Json* Find(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Json& Field(const Json& object, const char* name) {
  const Json* const found = Find(object, name);
  if (found == nullptr) Reject(Cat("the field \"", name, "\" is missing"));
  return *found;
}

const Json::array_t& ToArray(const Json& array, std::string_view what, size_t least = 0,
                             size_t most = SIZE_MAX) {
  if (!array.is_array() || array.size() < least || array.size() > most) Expected(what, array);
  return array.get_ref<const Json::array_t&>();
}

const Json::array_t& ArrayField(const Json& object, const char* name) {
  static const Json::array_t none;
  const Json* const found = Find(object, name);
  return found != nullptr ? ToArray(*found, "an array") : none;
}

std::string ToBytes(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_integer()) return value.dump();
  const Json* const encoded = value.size() == 1 ? Find(value, "base64") : nullptr;
  std::string bytes;
  if (encoded == nullptr || !encoded->is_string() ||
      !absl::Base64Unescape(encoded->get_ref<const std::string&>(), &bytes)) {
    Expected(R"(a string or {"base64": ...})", value);
  }
  return bytes;
}

// Also takes a number such as 3.0, which is how some tools write a column that has nulls.
int64_t ToInteger(const Json& value, std::string_view what, int64_t least) {
  constexpr double kExactBelow = 0x1p53;
  const double number = value.is_number() ? value.get<double>() : NAN;
  const bool whole = value.is_number_unsigned()
                         ? value.get<uint64_t>() <= INT64_MAX
                         : value.is_number_integer() ||
                               (number == std::trunc(number) && std::abs(number) < kExactBelow);
  if (!whole || value.get<int64_t>() < least) Expected(what, value);
  return value.get<int64_t>();
}

uint64_t ToCount(const Json& value) { return ToInteger(value, "a whole number", 0); }

int64_t ToTime(const Json& value) {
  return ToInteger(value, "Unix time in milliseconds", INT64_MIN);
}

// Zero and less are refused, since they more likely mean "none" than "long ago".
int64_t ToDeadline(const Json& value) {
  if (value.is_null()) return 0;
  return ToInteger(value, "Unix time in milliseconds, or null for no deadline", 1);
}

double ToScore(const Json& value) {
  if (value.is_string()) return ParseScore(value.get_ref<const std::string&>());
  if (!value.is_number()) Expected("a score", value);
  return value.get<double>();
}

StreamId ToId(const Json& value) {
  const std::string text = value.is_string() ? value.get<std::string>() : "";
  const size_t dash = text.find('-');
  const std::optional<uint64_t> ms = ParseUint64(text.substr(0, dash));
  const std::optional<uint64_t> sequence = ParseUint64(text.substr(dash + 1));
  if (dash == std::string::npos || !ms || !sequence) Expected("an ID such as \"17-0\"", value);
  return {*ms, *sequence};
}

KeyType ToType(const Json& value) {
  for (int i = 0; i <= static_cast<int>(KeyType::kStream); ++i) {
    if (value == TypeName(static_cast<KeyType>(i))) return static_cast<KeyType>(i);
  }
  Expected("the type string, list, set, zset, hash, stream or library", value);
}

StreamState::Group ToGroup(const Json& object) {
  RequireObject(object, {"name", "last_delivered_id", "entries_read", "consumers", "pending"});
  StreamState::Group group{ToBytes(Field(object, "name")),
                           ToId(Field(object, "last_delivered_id"))};
  if (const Json* const read = Find(object, "entries_read")) group.entries_read = ToCount(*read);
  absl::flat_hash_map<std::string, uint32_t> indexes;
  for (const Json& consumer : ArrayField(object, "consumers")) {
    RequireObject(consumer, {"name", "seen_ms", "active_ms"});
    group.consumers.push_back({ToBytes(Field(consumer, "name")), ToTime(Field(consumer, "seen_ms")),
                               ToTime(Field(consumer, "active_ms"))});
    indexes[group.consumers.back().name] = group.consumers.size() - 1;
  }
  for (const Json& item : ArrayField(object, "pending")) {
    RequireObject(item, {"id", "consumer", "delivered_ms", "deliveries", "release_rank"});
    Pending pending{ToId(Field(item, "id")), ToTime(Field(item, "delivered_ms")),
                    ToCount(Field(item, "deliveries"))};
    if (const Json* const consumer = Find(item, "consumer")) {
      const auto found = indexes.find(ToBytes(*consumer));
      if (found == indexes.end()) Expected("one of the group's consumers", *consumer);
      pending.consumer = found->second;
    }
    if (const Json* const rank = Find(item, "release_rank")) pending.release_rank = ToCount(*rank);
    group.pending.push_back(pending);
  }
  return group;
}

// What is absent is left for the entries to settle.
StreamState ToStreamState(const Json& line) {
  StreamState state;
  if (const Json* const id = Find(line, "last_id")) state.last_id = ToId(*id);
  if (const Json* const id = Find(line, "max_deleted_id")) state.max_deleted = ToId(*id);
  if (const Json* const added = Find(line, "entries_added")) state.entries_added = ToCount(*added);
  for (const Json& group : ArrayField(line, "groups")) state.groups.push_back(ToGroup(group));
  return state;
}

class Reader {
 public:
  Reader(Input& input, Destination& destination) : input_(input), destination_(destination) {}

  void Read() {
    try {
      while (NextLine()) {
        if (Field(line_, "type") == "library") {
          destination_.AddLibrary(ToBytes(Field(line_, "value")));
        } else {
          ReadKey();
        }
      }
    } catch (BadInput& bad) {
      bad.line = line_number_;
      bad.offset = line_offset_;
      throw;
    }
  }

 private:
  // False at the end of the file.
  bool NextLine() {
    while (!input_.AtEnd()) {
      ++line_number_;
      line_offset_ = input_.offset();
      const std::string_view text = input_.TakeLine();
      if (std::ranges::all_of(text, absl::ascii_isspace)) continue;
      Parse(text);
      RequireObject(line_, {"db", "key", "type", "expires_ms", "more", "value", "last_id",
                            "max_deleted_id", "entries_added", "groups"});
      return true;
    }
    return false;
  }

  void Parse(std::string_view text) {
    try {
      line_ = Json::parse(text);
    } catch (const Json::parse_error& error) {
      Reject(error.byte > text.size()
                 ? "the line ends before its JSON does; each object must be on one line"
                 : Cat("the line is not JSON in UTF-8 from column ", error.byte));
    } catch (const Json::out_of_range&) {
      Reject("a number is out of range");
    }
  }

  uint64_t Db() const {
    const Json* const db = Find(line_, "db");
    return db != nullptr ? ToCount(*db) : 0;
  }

  bool More() const {
    const Json* const more = Find(line_, "more");
    if (more != nullptr && !more->is_boolean()) Expected("true or false", *more);
    return more != nullptr && more->get<bool>();
  }

  void ReadKey() {
    const std::string name = ToBytes(Field(line_, "key"));
    const uint64_t db = Db();
    const Key key{.name = name,
                  .type = ToType(Field(line_, "type")),
                  .deadline = ToDeadline(line_["expires_ms"])};
    const bool wanted = destination_.BeginKeyIn(db, key);
    if (wanted && key.type == KeyType::kStream) destination_.SetStreamState(ToStreamState(line_));
    while (true) {
      if (wanted) Give(key.type, Field(line_, "value"));
      if (!More()) break;
      if (!NextLine() || Db() != db || ToBytes(Field(line_, "key")) != name ||
          ToType(Field(line_, "type")) != key.type) {
        Reject(Cat("a line that says \"more\" is not followed by the rest", KeyNote(name)));
      }
    }
    if (wanted) destination_.EndKey();
  }

  void Give(KeyType type, const Json& value) {
    if (type == KeyType::kString) return destination_.Add({ToBytes(value)});
    if (value.is_object() && (type == KeyType::kHash || type == KeyType::kSortedSet)) {
      for (const auto& item : value.items()) GivePair(type, item.key(), item.value(), 0);
      return;
    }
    for (const Json& item : ToArray(value, "an array")) GiveItem(type, item);
  }

  void GivePair(KeyType type, std::string_view name, const Json& value, int64_t deadline) {
    if (type == KeyType::kSortedSet)
      return destination_.Add({.bytes = name, .score = ToScore(value)});
    destination_.Add({.bytes = name, .value = ToBytes(value), .deadline = deadline});
  }

  void GiveItem(KeyType type, const Json& item) {
    if (type == KeyType::kSortedSet) {
      ToArray(item, "[member, score]", 2, 2);
      GivePair(type, ToBytes(item[0]), item[1], 0);
    } else if (type == KeyType::kHash) {
      ToArray(item, "[field, value] or [field, value, deadline]", 2, 3);
      GivePair(type, ToBytes(item[0]), item[1], item.size() == 3 ? ToDeadline(item[2]) : 0);
    } else if (type == KeyType::kStream) {
      ToArray(item, "[id, [field, value, ...]]", 2, 2);
      std::vector<std::string> words;
      for (const Json& word : ToArray(item[1], "[field, value, ...]"))
        words.push_back(ToBytes(word));
      destination_.AddEntry(ToId(item[0]),
                            std::vector<std::string_view>(words.begin(), words.end()));
    } else {
      destination_.Add({ToBytes(item)});
    }
  }

  Input& input_;
  Destination& destination_;
  Json line_;
  uint64_t line_number_ = 0;
  uint64_t line_offset_ = 0;
};

}  // namespace

void ReadFile(Input& input, Destination& destination) { Reader(input, destination).Read(); }

}  // namespace scoria::dump::jsonl
