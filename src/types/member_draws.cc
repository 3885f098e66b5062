#include "types/member_draws.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "util/random.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria {
namespace {

// The most names that a draw holds in memory.
constexpr uint64_t kMaxHeldNames = 64 * 1024;

// Picks `wanted` of `among` things that pass by one at a time, every subset being equally likely.
class Selection {
 public:
  Selection(uint64_t wanted, uint64_t among) : wanted_(wanted), left_(among) {}

  bool done() const { return wanted_ == 0; }
  bool PicksNext() {
    if (done() || RandomBelow(left_--) >= wanted_) return false;
    --wanted_;
    return true;
  }

 private:
  uint64_t wanted_;
  uint64_t left_;
};

// Returns what `visit` does.
bool DrawBySeeking(const MemberTable& table, MemberVisitor visit) {
  bool more = true;
  table.rows().Draw(table.size(), table.removed(),
                    [&](std::string_view name, std::string_view row) {
                      more = visit(table.DecodeRow(name, row));
                    });
  return more;
}

void DrawFromPacked(const MemberTable& table, uint64_t count, bool distinct, MemberVisitor visit) {
  absl::InlinedVector<Member, 128> members;
  table.ForEach([&](const Member& member) {
    members.push_back(member);
    return true;
  });
  for (uint64_t drawn = 0; drawn < count; ++drawn) {
    table.edit().Charge(1);
    Member& member = members[RandomBelow(members.size())];
    if (!visit(member)) return;
    if (!distinct) continue;
    member = members.back();
    members.pop_back();
  }
}

void DrawDistinct(const MemberTable& table, uint64_t count, MemberVisitor visit) {
  if (count >= table.size()) {
    table.ForEach(visit);
  } else if (table.packed()) {
    DrawFromPacked(table, count, /*distinct=*/true, visit);
  } else if (count > kMaxHeldNames || MemberRows::WalkBeatsDraws(table.size(), count)) {
    Selection selection(count, table.size());
    table.ForEach([&](const Member& member) {
      return !selection.PicksNext() || (visit(member) && !selection.done());
    });
  } else {
    absl::flat_hash_set<std::string> seen;
    const auto if_new = [&](const Member& member) {
      return !seen.emplace(member.name).second || visit(member);
    };
    while (seen.size() < count && DrawBySeeking(table, if_new)) {
    }
  }
}

// Makes `count` independent draws in one walk. Returns false if `visit` does.
bool DrawByWalking(const MemberTable& table, uint64_t count, MemberVisitor visit) {
  std::vector<uint64_t> draws(count);
  for (uint64_t& position : draws) position = RandomBelow(table.size());
  std::vector<uint64_t> positions = draws;
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());

  // Only names are held, because values may be large.
  std::vector<std::string> names;
  uint64_t position = 0;
  table.ForEach([&](const Member& member) {
    if (position++ == positions[names.size()]) names.emplace_back(member.name);
    return names.size() < positions.size();
  });
  names.resize(positions.size());
  return std::ranges::all_of(draws, [&](uint64_t draw) {
    const std::optional<Member> member =
        table.Find(names[std::ranges::lower_bound(positions, draw) - positions.begin()]);
    if (!member) RaiseDamaged("a collection has fewer members than its size says");
    return visit(*member);
  });
}

void DrawRepeating(const MemberTable& table, uint64_t count, MemberVisitor visit) {
  if (table.packed()) {
    DrawFromPacked(table, count, /*distinct=*/false, visit);
    return;
  }
  while (count > 0) {
    const uint64_t batch = std::min(count, kMaxHeldNames);
    const bool walk = MemberRows::WalkBeatsDraws(table.size(), batch);
    if (!(walk ? DrawByWalking(table, batch, visit) : DrawBySeeking(table, visit))) return;
    count -= walk ? batch : 1;
  }
}

}  // namespace

absl::Status CheckDrawCount(int64_t count) {
  if (count >= -kMaxRepeatedDraws) return absl::OkStatus();
  return absl::OutOfRangeError(Cat("value is out of range, a negative count may ask for at most ",
                                   kMaxRepeatedDraws, " draws"));
}

absl::Status DrawMembers(const MemberTable& table, int64_t count, MemberVisitor visit) {
  if (table.empty() || count == 0) return absl::OkStatus();
  SCORIA_RETURN_IF_ERROR(CheckDrawCount(count));
  if (count > 0) {
    DrawDistinct(table, count, visit);
  } else {
    DrawRepeating(table, -count, visit);
  }
  return absl::OkStatus();
}

void PopMembers(MemberTable& table, uint64_t count,
                absl::FunctionRef<void(std::string_view)> visit) {
  if (count >= table.size() || count > table.MaxErasures()) {
    Selection selection(std::min(count, table.size()), table.size());
    table.Rebuild([&](const Member& member) {
      const bool popped = selection.PicksNext();
      if (popped) visit(member.name);
      return !popped;
    });
    return;
  }
  absl::InlinedVector<std::string, 1> names;
  DrawDistinct(table, count, [&](const Member& member) {
    names.emplace_back(member.name);
    return true;
  });
  for (const std::string& name : names) {
    table.Erase(name);
    visit(name);
  }
}

}  // namespace scoria
