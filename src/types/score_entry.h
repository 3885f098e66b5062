#pragma once

#include <bit>

#include "absl/container/inlined_vector.h"
#include "scoria/sorted_sets.h"
#include "util/bytes.h"

// An entry of a sorted set's score index: eight bytes that sort as the score does, then the member.
namespace scoria {

inline constexpr uint64_t kScoreSignBit = uint64_t{1} << 63;

// Ascends with `score`, which is not NaN. Both zeros have the code of 0.
inline uint64_t EncodeScore(double score) {
  const auto bits = std::bit_cast<uint64_t>(score == 0 ? 0.0 : score);
  return (bits & kScoreSignBit) != 0 ? ~bits : bits | kScoreSignBit;
}

inline double DecodeScore(uint64_t code) {
  return std::bit_cast<double>((code & kScoreSignBit) != 0 ? code ^ kScoreSignBit : ~code);
}

class ScoreEntry {
 public:
  ScoreEntry(std::string_view member, double score) {
    const Big64 code(EncodeScore(score));
    bytes_.resize(Big64::kSize + member.size());
    std::ranges::copy(member, std::ranges::copy(code.view(), bytes_.data()).out);
  }
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

  // The member points into `entry`.
  static ScoredView Decode(std::string_view entry) {
    ByteReader reader(entry);
    const double score = DecodeScore(reader.TakeBig64());
    return {reader.rest(), score};
  }

 private:
  absl::InlinedVector<char, 64> bytes_;
};

}  // namespace scoria
