#include "types/set_algebra.h"

#include <algorithm>
#include <deque>
#include <queue>

#include "absl/container/flat_hash_set.h"

namespace scoria {
namespace {

// A lookup that misses the cache costs about as much as this many steps of a cursor.
constexpr uint64_t kStepsPerLookup = 16;

// Walks a set of either form in the order of MemberRows.
class OrderedWalk {
 public:
  // Starts at the first member.
  explicit OrderedWalk(const SetValue& set) {
    if (set.packed()) {
      set.ForEach([&](const Member& member) {
        packed_.emplace_back(MemberRows::Key(set.edit(), member.name).suffix());
        return true;
      });
      std::ranges::sort(packed_, std::greater());
    } else {
      rows_.emplace(set.edit(), set.rows().range());
      on_row_ = rows_->Next();
    }
  }

  bool done() const { return rows_ ? !on_row_ : packed_.empty(); }
  std::string_view suffix() const { return rows_ ? rows_->suffix() : packed_.back(); }
  void Next() {
    if (rows_) {
      on_row_ = rows_->Next();
    } else {
      packed_.pop_back();
    }
  }

 private:
  std::optional<store::Cursor> rows_;
  bool on_row_ = false;
  std::vector<std::string> packed_;  // the next suffix is last
};

// Tells whether a set has the members of `driver`, asked in the order of driver.ForEach(). It
// merges where both are of a like size, and otherwise looks each member up.
class Probe {
 public:
  Probe(const SetValue& set, const SetValue& driver) : set_(set) {
    if (!driver.packed() && set.size() / kStepsPerLookup <= driver.size()) walk_.emplace(set);
  }

  bool Has(std::string_view name) {
    if (!walk_) return set_.Contains(name);
    const MemberRows::Key key(set_.edit(), name);
    while (!walk_->done() && walk_->suffix() < key.suffix()) walk_->Next();
    return !walk_->done() && walk_->suffix() == key.suffix();
  }

 private:
  const SetValue& set_;
  std::optional<OrderedWalk> walk_;
};

// Visits the members of `driver`, which is one of `sets`, that are in all the others or in none.
void Filter(absl::Span<const SetValue> sets, const SetValue& driver, bool in_others,
            Visitor visit) {
  if (driver.empty()) return;
  std::deque<Probe> others;
  for (const SetValue& set : sets) {
    if (&set != &driver && !set.empty()) others.emplace_back(set, driver);
  }
  driver.ForEach([&](const Member& member) {
    driver.edit().Charge(others.size());
    const auto agrees = [&](Probe& other) { return other.Has(member.name) == in_others; };
    return !std::ranges::all_of(others, agrees) || visit(member.name);
  });
}

// Keeps the order that small sets have in Redis: numeric for integers, and otherwise as met.
void UnitePacked(absl::Span<const SetValue> sets, Visitor visit) {
  std::vector<std::string_view> names;
  absl::flat_hash_set<std::string_view> seen;
  for (const SetValue& set : sets) {
    set.edit().Charge(set.size());
    set.ForEach([&](const Member& member) {
      if (seen.insert(member.name).second) names.push_back(member.name);
      return true;
    });
  }
  if (std::ranges::all_of(sets, &SetValue::numeric)) std::ranges::sort(names, IntegerTextLess);
  for (const std::string_view name : names) {
    if (!visit(name)) return;
  }
}

}  // namespace

void Intersect(absl::Span<const SetValue> sets, Visitor visit) {
  Filter(sets, *std::ranges::min_element(sets, {}, &SetValue::size), /*in_others=*/true, visit);
}

void Subtract(absl::Span<const SetValue> sets, Visitor visit) {
  Filter(sets, sets.front(), /*in_others=*/false, visit);
}

void Unite(absl::Span<const SetValue> sets, Visitor visit) {
  if (std::ranges::all_of(sets, &SetValue::packed)) {
    UnitePacked(sets, visit);
    return;
  }
  const auto later = [](const OrderedWalk* a, const OrderedWalk* b) {
    return a->suffix() > b->suffix();
  };
  std::deque<OrderedWalk> walks;
  std::priority_queue<OrderedWalk*, std::vector<OrderedWalk*>, decltype(later)> heads;
  for (const SetValue& set : sets) {
    if (!walks.emplace_back(set).done()) heads.push(&walks.back());
  }
  for (std::string previous; !heads.empty();) {
    OrderedWalk* const walk = heads.top();
    heads.pop();
    if (walk->suffix() != previous) {
      previous = walk->suffix();
      if (!visit(MemberRows::MemberOf(previous))) return;
    }
    walk->Next();
    if (!walk->done()) heads.push(walk);
  }
}

}  // namespace scoria
