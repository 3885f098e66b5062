// The methods of Keys that walk a keyspace.

#include "scoria/keys.h"
#include "store/cursor.h"
#include "types/instance.h"
#include "types/key_type.h"
#include "types/run.h"
#include "types/scan_cursors.h"
#include "util/glob.h"
#include "util/random.h"

namespace scoria {
namespace {

using store::Cursor;
using store::Range;

// A random key is drawn fairly from a range with fewer keys than this.
constexpr size_t kFairDrawKeys = 64;

Range KeysStartingWith(Edit& edit, const std::string& prefix) {
  return {store::Family::kKeys, edit.KeyspaceOf(edit.db()), prefix, store::PrefixEnd(prefix)};
}

// nullopt if the key under `keys` has expired.
std::optional<KeyType> LiveType(Edit& edit, const Cursor& keys) {
  const store::Header header = store::DecodeRecord(keys.value()).header;
  if (header.ExpiredAt(edit.now())) return std::nullopt;
  return ToKeyType(header.type);
}

std::vector<std::string> FirstLiveKeys(Edit& edit, Range range, size_t limit) {
  std::vector<std::string> found;
  for (Cursor keys(edit, std::move(range)); found.size() < limit && keys.Next();) {
    if (LiveType(edit, keys)) found.emplace_back(keys.suffix());
  }
  return found;
}

size_t CommonPrefixSize(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

// Goes down the tree of key prefixes, by a random branch each time, until few keys are left.
std::optional<std::string> DrawKey(Edit& edit) {
  for (std::string prefix;;) {
    Range range = KeysStartingWith(edit, prefix);
    const std::vector<std::string> front = FirstLiveKeys(edit, range, kFairDrawKeys);
    if (front.empty()) return std::nullopt;
    if (front.size() < kFairDrawKeys) return front[RandomBelow(front.size())];

    range.reverse = true;
    const std::string last = FirstLiveKeys(edit, range, 1).at(0);
    const size_t fork = CommonPrefixSize(front[0], last);
    // A key that is the prefix of all the others is on no branch.
    const bool stem = front[0].size() == fork;
    if (stem && RandomBelow(kFairDrawKeys) == 0) return front[0];
    const auto low = static_cast<uint8_t>(front[stem ? 1 : 0][fork]);
    const auto high = static_cast<uint8_t>(last[fork]);
    range.reverse = false;
    range.from = last.substr(0, fork) + static_cast<char>(low + RandomBelow(high - low + 1));
    prefix = FirstLiveKeys(edit, range, 1).at(0).substr(0, fork + 1);
  }
}

}  // namespace

absl::StatusOr<KeyPage> Keys::Scan(uint64_t cursor, const KeyScanOptions& options) {
  ScanCursors& cursors = context_.instance->scan_cursors();
  // No key is locked: a scan promises nothing about keys that change while it runs.
  return Read(context_, {}, [&](Edit& edit) -> absl::StatusOr<KeyPage> {
    Range range = KeysStartingWith(edit, GlobPrefix(options.match.value_or("")));
    range.from = std::max(range.from, cursors.Redeem(cursor));
    KeyPage page;
    std::string previous;
    uint64_t looked_at = 0;
    size_t bytes = 0;
    for (Cursor keys(edit, std::move(range)); keys.Next();) {
      const std::string_view key = keys.suffix();
      if (looked_at++ >= std::max<uint64_t>(options.count, 1) || bytes > kMaxScanPageBytes) {
        page.cursor =
            cursors.Issue(std::string(key.substr(0, CommonPrefixSize(previous, key) + 1)));
        break;
      }
      previous = key;
      const std::optional<KeyType> type = LiveType(edit, keys);
      if (type && (!options.type || type == options.type) &&
          (!options.match || GlobMatch(*options.match, key))) {
        page.keys.emplace_back(key);
        bytes += sizeof(std::string) + key.size();
      }
    }
    return page;
  });
}

absl::Status Keys::KeysEach(std::string_view pattern, Visitor visit) {
  return ReadEverything(context_, [&](Edit& edit) {
    for (Cursor keys(edit, KeysStartingWith(edit, GlobPrefix(pattern))); keys.Next();) {
      if (GlobMatch(pattern, keys.suffix()) && LiveType(edit, keys) && !visit(keys.suffix())) break;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<std::optional<std::string>> Keys::RandomKey() {
  return ReadEverything(context_, [&](Edit& edit) -> absl::StatusOr<std::optional<std::string>> {
    return DrawKey(edit);
  });
}

}  // namespace scoria
