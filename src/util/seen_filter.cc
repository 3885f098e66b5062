#include "util/seen_filter.h"

#include "absl/hash/hash.h"

namespace scoria {
namespace {

constexpr size_t kFirstWords = 64;
constexpr size_t kGrowth = 8;
constexpr size_t kMaxLayers = 6;
constexpr size_t kNamesPerWord = 4;

}  // namespace

bool SeenFilter::Add(std::string_view name) {
  // The low bits choose a word, and the high ones four bits of it.
  const uint64_t hash = absl::HashOf(name);
  uint64_t bits = 0;
  for (int shift = 40; shift < 64; shift += 6) bits |= uint64_t{1} << (hash >> shift & 63);
  for (const std::vector<uint64_t>& layer : layers_) {
    if ((layer[hash & (layer.size() - 1)] & bits) == bits) return false;
  }
  if (room_ == 0 && layers_.size() < kMaxLayers) {
    layers_.emplace_back(layers_.empty() ? kFirstWords : kGrowth * layers_.back().size());
    room_ = kNamesPerWord * layers_.back().size();
  }
  if (room_ != 0) --room_;
  layers_.back()[hash & (layers_.back().size() - 1)] |= bits;
  return true;
}

}  // namespace scoria
