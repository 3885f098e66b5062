#include <cmath>

#include "absl/container/flat_hash_map.h"
#include "scoria/sorted_sets.h"
#include "store/engine.h"
#include "types/errors.h"
#include "types/set_value.h"
#include "types/sorted_set_builder.h"
#include "util/text.h"

// Unions, intersections and differences of sorted sets.
namespace scoria {
namespace {

using Aggregate = ZCombineOptions::Aggregate;

// Scores by member: in memory up to a limit, and beyond it in rows that belong to no key.
class ScoreTable {
 public:
  explicit ScoreTable(Edit& edit) : edit_(edit), most_held_bytes_(4 * edit.engine().budget.spill) {}

  std::optional<double> Find(std::string_view member) const {
    if (const auto found = held_.find(ToAbsl(member)); found != held_.end()) return found->second;
    const Blob row = id_ != 0 ? rows().Find(rows().KeyOf(member)) : Blob();
    return row ? std::optional(ScoreIn(row.view())) : std::nullopt;
  }

  void Put(std::string_view member, double score) {
    edit_.Charge(1);
    const size_t bytes = kBytesPerMember + member.size();
    if (const auto found = held_.find(ToAbsl(member)); found != held_.end()) {
      found->second = score;
    } else if (id_ == 0 && held_bytes_ + bytes <= most_held_bytes_) {
      held_bytes_ += bytes;
      held_.emplace(std::string(member), score);
    } else {
      if (id_ == 0) id_ = edit_.NewId();
      rows().Put(rows().KeyOf(member), Blob(Big64(std::bit_cast<uint64_t>(score)).view()));
    }
  }

  void ForEach(absl::FunctionRef<void(std::string_view, double)> visit) const {
    for (const auto& [member, score] : held_) visit(member, score);
    if (id_ == 0) return;
    for (store::Cursor row = rows().Walk(); row.Next();) {
      visit(MemberRows::MemberOf(row.suffix()), ScoreIn(row.value()));
    }
  }

  // Ends the table's use.
  void Discard() {
    if (id_ != 0) edit_.Retire(id_);
  }

 private:
  static constexpr size_t kBytesPerMember = 64;

  static double ScoreIn(std::string_view row) {
    return std::bit_cast<double>(ByteReader(row).TakeBig64());
  }
  MemberRows rows() const { return {edit_, store::Family::kZSetMembers, id_}; }

  Edit& edit_;
  const size_t most_held_bytes_;
  absl::flat_hash_map<std::string, double> held_;
  size_t held_bytes_ = 0;
  store::Id id_ = 0;
};

// A sorted set, or a plain set whose members all score 1.
class Input {
 public:
  static absl::StatusOr<Input> Open(Edit& edit, std::string_view key, double weight) {
    Entry entry(edit, key);
    Input input;
    input.weight_ = weight;
    if (entry.Admits(store::Type::kZSet)) {
      input.size_ = input.sorted_.emplace(std::move(entry)).size();
    } else {
      SCORIA_ASSIGN_OR_RETURN(SetValue plain, SetValue::Open(std::move(entry)));
      input.size_ = input.plain_.emplace(std::move(plain)).size();
    }
    return input;
  }

  uint64_t size() const { return size_; }

  std::optional<double> Score(std::string_view member) const {
    if (sorted_) return sorted_->Score(member);
    return plain_->Contains(member) ? std::optional(1.0) : std::nullopt;
  }

  void ForEach(ScoredVisitor visit) const {
    if (sorted_) {
      sorted_->ForEach(visit);
    } else {
      plain_->ForEach([&](const Member& member) { return visit(member.name, 1); });
    }
  }

  // What a member with `score` here contributes. NaN for an infinity times zero.
  double Weigh(double score, Aggregate aggregate) const {
    return aggregate == Aggregate::kCount ? weight_ : weight_ * score;
  }

 private:
  std::optional<SortedSetValue> sorted_;
  std::optional<SetValue> plain_;
  uint64_t size_ = 0;
  double weight_ = 1;
};

using Inputs = absl::Span<const Input* const>;

double ZeroIfNan(double score) { return std::isnan(score) ? 0 : score; }

double Fold(Aggregate aggregate, double total, double next) {
  if (aggregate == Aggregate::kMin) return next < total ? next : total;
  if (aggregate == Aggregate::kMax) return next > total ? next : total;
  return ZeroIfNan(total + next);
}

void Unite(Edit& edit, Inputs inputs, Aggregate aggregate, ScoredVisitor emit) {
  ScoreTable totals(edit);
  const auto total_with = [&](const Input& input, std::string_view member, double score) {
    const double next = ZeroIfNan(input.Weigh(score, aggregate));
    const std::optional<double> total = totals.Find(member);
    return total ? Fold(aggregate, *total, next) : next;
  };
  for (const Input* input : inputs.first(inputs.size() - 1)) {
    input->ForEach([&](std::string_view member, double score) {
      totals.Put(member, total_with(*input, member, score));
      return true;
    });
  }
  // The last input is the largest, and need not enter the table.
  const Input& last = *inputs.back();
  last.ForEach([&](std::string_view member, double score) {
    return emit(member, total_with(last, member, score));
  });
  totals.ForEach([&](std::string_view member, double total) {
    if (!last.Score(member)) emit(member, total);
  });
  totals.Discard();
}

void Intersect(Inputs inputs, Aggregate aggregate, ScoredVisitor emit) {
  inputs[0]->ForEach([&](std::string_view member, double score) {
    double total = ZeroIfNan(inputs[0]->Weigh(score, aggregate));
    for (const Input* other : inputs.subspan(1)) {
      const std::optional<double> found = other->Score(member);
      if (!found) return true;
      total = Fold(aggregate, total, other->Weigh(*found, aggregate));
    }
    return emit(member, total);
  });
}

void Subtract(Edit& edit, Inputs inputs, ScoredVisitor emit) {
  // An input much smaller than the first is read once, rather than asked about every member.
  ScoreTable excluded(edit);
  std::vector<const Input*> asked;
  for (const Input* other : inputs.subspan(1)) {
    if (other->size() > inputs[0]->size() / 4) {
      asked.push_back(other);
      continue;
    }
    other->ForEach([&](std::string_view member, double score) {
      excluded.Put(member, score);
      return true;
    });
  }
  inputs[0]->ForEach([&](std::string_view member, double score) {
    const auto holds = [&](const Input* other) { return other->Score(member).has_value(); };
    return excluded.Find(member) || std::ranges::any_of(asked, holds) || emit(member, score);
  });
  excluded.Discard();
}

// Emits the result in no particular order. Only an intersection may be stopped early.
absl::Status Combine(Edit& edit, ZOperation operation, Names keys, const ZCombineOptions& options,
                     ScoredVisitor emit) {
  if (keys.empty()) return errors::Invalid("at least 1 input key is needed");
  if (!options.weights.empty() && options.weights.size() != keys.size()) {
    return errors::Invalid("there has to be one weight for each key");
  }
  std::vector<Input> opened;
  opened.reserve(keys.size());
  std::vector<const Input*> inputs;
  for (size_t at = 0; at < keys.size(); ++at) {
    const double weight = options.weights.empty() ? 1 : options.weights[at];
    if (std::isnan(weight)) return errors::Invalid("weight value is not a float");
    SCORIA_ASSIGN_OR_RETURN(Input input, Input::Open(edit, keys[at], weight));
    inputs.push_back(&opened.emplace_back(std::move(input)));
  }
  if (operation == ZOperation::kDiff) {
    Subtract(edit, inputs, emit);
    return absl::OkStatus();
  }
  // Redis adds from the smallest input up, and the order shows in the last digits of a sum.
  std::ranges::stable_sort(inputs, {}, &Input::size);
  if (operation == ZOperation::kUnion) {
    Unite(edit, inputs, options.aggregate, emit);
  } else {
    Intersect(inputs, options.aggregate, emit);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SortedSets::ZCombineEach(ZOperation operation, Names keys,
                                      const ZCombineOptions& options, ScoredVisitor visit) {
  return Read(context_, keys, [&](Edit& edit) -> absl::Status {
    SortedSetBuilder result(edit);
    // The builder has only one zero, but a reply shows the sign.
    ScoreTable negative_zeros(edit);
    SCORIA_RETURN_IF_ERROR(
        Combine(edit, operation, keys, options, [&](std::string_view member, double score) {
          if (score == 0 && std::signbit(score)) negative_zeros.Put(member, score);
          result.Add(member, score);
          return true;
        }));
    result.Drain([&](std::string_view member, double score) {
      return visit(member, score == 0 ? negative_zeros.Find(member).value_or(0) : score);
    });
    negative_zeros.Discard();
    return absl::OkStatus();
  });
}

absl::StatusOr<uint64_t> SortedSets::ZCombineStore(ZOperation operation,
                                                   std::string_view destination, Names keys,
                                                   const ZCombineOptions& options) {
  // In the order of ZOperation.
  static constexpr std::string_view kEvents[] = {"zunionstore", "zinterstore", "zdiffstore"};
  std::vector<std::string_view> all_keys(keys.begin(), keys.end());
  all_keys.push_back(destination);
  return Write(context_, all_keys, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    SortedSetBuilder result(edit);
    SCORIA_RETURN_IF_ERROR(
        Combine(edit, operation, keys, options, [&](std::string_view member, double score) {
          result.Add(member, score);
          return true;
        }));
    return result.StoreResult(destination, kEvents[static_cast<int>(operation)]);
  });
}

absl::StatusOr<uint64_t> SortedSets::ZInterCard(Names keys, uint64_t limit) {
  return Read(context_, keys, [&](Edit& edit) -> absl::StatusOr<uint64_t> {
    uint64_t count = 0;
    SCORIA_RETURN_IF_ERROR(Combine(edit, ZOperation::kInter, keys, {},
                                   [&](std::string_view, double) { return ++count != limit; }));
    return count;
  });
}

}  // namespace scoria
