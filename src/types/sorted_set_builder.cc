#include "types/sorted_set_builder.h"

#include "absl/container/flat_hash_set.h"
#include "types/replacement.h"
#include "types/score_entry.h"

namespace scoria {
namespace {

constexpr size_t kBatchBytes = size_t{1} << 20;

}  // namespace

SortedSetBuilder::SortedSetBuilder(Edit& edit, Members members)
    : edit_(edit), members_(members), tree_(edit, store::Family::kZSetScores, {}, Blob()) {}

void SortedSetBuilder::Add(std::string_view member, double score) {
  AppendSized(batch_, ScoreEntry(member, score).view());
  if (batch_.size() > kBatchBytes) Flush(/*is_last=*/false);
}

void SortedSetBuilder::AddFrom(const SortedSetValue& source, RankSpan ranks) {
  source.Walk(ranks, /*reverse=*/false, [&](std::string_view member, double score) {
    Add(member, score);
    return true;
  });
}

std::vector<std::string_view> SortedSetBuilder::SortedBatch() {
  std::vector<std::string_view> entries;
  for (ByteReader reader(batch_); !reader.done();) entries.push_back(reader.TakeSized());
  edit_.Charge(entries.size());
  const auto less = [](std::string_view a, std::string_view b) { return tree::Less(a, b); };
  if (!std::ranges::is_sorted(entries, less)) std::ranges::sort(entries, less);
  return entries;
}

void SortedSetBuilder::Flush(bool is_last) {
  std::vector<std::string_view> entries = SortedBatch();
  const bool fits = is_last && entries.size() <= SortedSetValue::kMaxPackedMembers &&
                    batch_.size() <= SortedSetValue::kMaxPackedBytes;
  if (!fits && tree_.state().id == 0) tree_.SpreadUnder(edit_.NewId());

  const bool checks = members_ == Members::kMayRepeat;
  const MemberRows rows(edit_, store::Family::kZSetMembers, tree_.state().id);
  absl::flat_hash_set<std::string_view> packed_members;
  // Returns false for a member that is there already.
  const auto enter = [&](std::string_view entry) {
    const std::string_view member = entry.substr(Big64::kSize);
    if (tree_.state().id == 0) return !checks || packed_members.insert(member).second;
    const MemberRows::Key key = rows.KeyOf(member);
    if (checks && rows.Find(key)) return false;
    rows.Insert(key, Blob(entry.substr(0, Big64::kSize)));
    return true;
  };
  saw_repeat_ |= std::erase_if(entries, std::not_fn(enter)) > 0;
  tree_.Insert(entries);
  batch_.clear();
}

uint64_t SortedSetBuilder::SaveAs(Entry& entry, Millis deadline) {
  Flush(/*is_last=*/true);
  SortedSetValue::SaveTree(tree_, entry, deadline);
  return tree_.Count();
}

uint64_t SortedSetBuilder::StoreResult(std::string_view key, std::string_view event) {
  Entry entry(edit_, key);
  const Replacement replacement(entry);
  const uint64_t size = SaveAs(entry, /*deadline=*/0);
  replacement.Notify(EventClass::kZSet, event);
  return size;
}

void SortedSetBuilder::Drain(ScoredVisitor visit) {
  const auto visit_entry = [&](std::string_view entry) {
    const ScoredView scored = ScoreEntry::Decode(entry);
    return visit(scored.member, scored.score);
  };
  if (tree_.state().id != 0) {
    Flush(/*is_last=*/true);
    tree_.Walk(0, tree_.Count(), /*reverse=*/false, visit_entry);
    edit_.Retire(tree_.state().id);
    return;
  }
  for (const std::string_view entry : SortedBatch()) {
    if (!visit_entry(entry)) return;
  }
}

}  // namespace scoria
