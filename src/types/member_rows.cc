#include "types/member_rows.h"

#include <algorithm>

#include "types/scan_cursors.h"
#include "util/hash.h"
#include "util/random.h"
#include "util/text.h"

namespace scoria {
namespace {

constexpr uint64_t kMaxHash = std::numeric_limits<uint64_t>::max();
// Keeps cursors exact in clients whose numbers are doubles.
constexpr int kCursorShift = 64 - 53;

// A draw cuts the hashes into windows that expect this many members. About one window in ten
// million has more members than slots.
constexpr uint64_t kWindowMembers = 16;
constexpr uint64_t kWindowSlots = 40;
// Times (1 + removed / size). With the rows in place, the chance of this many misses is below
// e^-100.
constexpr uint64_t kMaxMisses = 256;

std::string Bound(uint64_t hash) { return std::string(Big64(hash).view()); }

}  // namespace

MemberRows::Key::Key(uint64_t hash_seed, std::string_view member)
    : bytes_(Big64::kSize + member.size()) {
  const Big64 hash(StableHash(member, hash_seed));
  std::ranges::copy(member, std::ranges::copy(hash.view(), bytes_.data()).out);
}

std::string_view MemberRows::MemberOf(std::string_view suffix) {
  ByteReader reader(suffix);
  reader.Take(Big64::kSize);
  return reader.rest();
}

void MemberRows::Prefetch(absl::Span<const std::string_view> members) const {
  if (members.size() < 2) return;
  members = members.subspan(0, store::Edit::kMaxPrefetch);
  std::vector<Key> keys;
  keys.reserve(members.size());
  absl::InlinedVector<std::string_view, 16> suffixes;
  for (const std::string_view member : members) {
    suffixes.push_back(keys.emplace_back(*edit_, member).suffix());
  }
  edit_->Prefetch(family_, id_, suffixes);
}

uint64_t MemberRows::Scan(uint64_t cursor, uint64_t count, RowVisitor visit) const {
  if (cursor > kMaxHash >> kCursorShift) return 0;
  uint64_t visited = 0;
  size_t bytes = 0;
  for (store::Cursor rows(*edit_, {family_, id_, Bound(cursor << kCursorShift)}); rows.Next();) {
    const uint64_t position = ByteReader(rows.suffix()).TakeBig64() >> kCursorShift;
    const bool full = visited >= std::max<uint64_t>(count, 1) || bytes > kMaxScanPageBytes;
    if (full && position != cursor) return position;
    cursor = position;
    ++visited;
    bytes += sizeof(std::string) + rows.suffix().size() + rows.value().size();
    visit(MemberOf(rows.suffix()), rows.value());
  }
  return 0;
}

// A bare seek would favour members after wide gaps. Instead every member has one slot of one
// window, and slots are drawn until one is taken. The windows are sized for the removed members
// too, because removals that follow a scan leave the survivors as dense as ever in part of the
// range.
void MemberRows::Draw(uint64_t size, uint64_t removed, RowVisitor visit) const {
  const uint64_t windows = (size + removed) / kWindowMembers + 1;
  const uint64_t span = kMaxHash / windows;  // one less than a window's width
  const uint64_t slots = std::min(size, kWindowSlots);
  for (uint64_t misses = 0; misses < kMaxMisses * (2 + removed / size); ++misses) {
    const uint64_t first = RandomBelow(windows) * (span + 1);
    store::Range window{family_, id_, Bound(first)};
    if (first < kMaxHash - span) window.to = Bound(first + span + 1);
    store::Cursor rows(*edit_, std::move(window));
    const uint64_t slot = RandomBelow(slots);
    uint64_t passed = 0;
    while (passed <= slot && rows.Next()) ++passed;
    if (passed <= slot) continue;

    std::string member(MemberOf(rows.suffix()));
    std::string value(rows.value());
    // The members of an overfull window share its last slot.
    for (uint64_t sharing = 2; slot + 1 == slots && rows.Next(); ++sharing) {
      if (RandomBelow(sharing) != 0) continue;
      member = MemberOf(rows.suffix());
      value = rows.value();
    }
    visit(member, value);
    return;
  }
  RaiseDamaged("a collection has fewer members than its size says");
}

absl::Status MemberRows::Verify(uint64_t size) const {
  uint64_t found = 0;
  for (store::Cursor rows = Walk(); rows.Next(); ++found) {
    const std::string_view member = MemberOf(rows.suffix());
    if (KeyOf(member).suffix() != rows.suffix()) {
      return absl::DataLossError(Cat("member ", Quoted(member), " is filed under the wrong hash"));
    }
  }
  if (found == size) return absl::OkStatus();
  return absl::DataLossError(Cat("the size is ", size, ", but there are ", found, " members"));
}

}  // namespace scoria
