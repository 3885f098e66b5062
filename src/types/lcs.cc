// The longest common subsequence, by the bit-parallel recurrence of Crochemore and others.

#include <algorithm>
#include <array>
#include <bit>

#include "scoria/strings.h"
#include "types/string_value.h"

namespace scoria {
namespace {

static_assert(std::endian::native == std::endian::little, "rows are copied from words to bytes");

// Redis's limit, where a cell takes four bytes. Here it takes a bit.
constexpr uint64_t kMaxCells = uint64_t{1} << 27;

// For each pair of prefixes, whether the last byte of the second lengthens their subsequence.
class Gains {
 public:
  Gains(std::string_view first, std::string_view second)
      : row_bytes_((second.size() + 7) / 8), flat_(first.size() * row_bytes_) {
    const size_t words = (second.size() + 63) / 64;
    // Where each byte value is in `second`; only for the values that `first` has.
    std::array<std::vector<uint64_t>, 256> places;
    for (const char byte : first) places[static_cast<uint8_t>(byte)].resize(words);
    for (size_t at = 0; at < second.size(); ++at) {
      std::vector<uint64_t>& mask = places[static_cast<uint8_t>(second[at])];
      if (!mask.empty()) mask[at / 64] |= uint64_t{1} << (at % 64);
    }
    std::vector<uint64_t> row(words, ~uint64_t{0});
    for (size_t at = 0; at < first.size(); ++at) {
      const std::vector<uint64_t>& mask = places[static_cast<uint8_t>(first[at])];
      __uint128_t sum = 0;
      for (size_t word = 0; word < words; ++word) {
        sum = (sum >> 64) + row[word] + (row[word] & mask[word]);
        row[word] = static_cast<uint64_t>(sum) | (row[word] & ~mask[word]);
      }
      std::memcpy(&flat_[at * row_bytes_], row.data(), row_bytes_);
    }
  }

  // The prefixes end with the bytes at these two offsets.
  bool At(size_t first, size_t second) const {
    return (flat_[first * row_bytes_ + second / 8] >> (second % 8) & 1) == 0;
  }

 private:
  size_t row_bytes_;
  std::vector<uint8_t> flat_;  // a set bit is no gain
};

// Walks back from the ends. Among equally long answers this picks the one that Redis does.
CommonSubsequence Trace(std::string_view first, std::string_view second) {
  const Gains gains(first, second);
  CommonSubsequence common;
  bool in_match = false;
  for (size_t i = first.size(), j = second.size(); i > 0 && j > 0;) {
    if (first[i - 1] != second[j - 1]) {
      --(gains.At(i - 1, j - 1) ? i : j);
      in_match = false;
      continue;
    }
    if (!std::exchange(in_match, true)) common.matches.push_back({});
    common.matches.back() = {--i, --j, common.matches.back().length + 1};
    common.bytes += first[i];
  }
  std::ranges::reverse(common.bytes);
  return common;
}

}  // namespace

absl::StatusOr<CommonSubsequence> Strings::Lcs(std::string_view first_key,
                                               std::string_view second_key) {
  return Read(
      context_, {first_key, second_key}, [&](Edit& edit) -> absl::StatusOr<CommonSubsequence> {
        SCORIA_ASSIGN_OR_RETURN(const StringValue first, StringValue::Open(edit, first_key));
        SCORIA_ASSIGN_OR_RETURN(const StringValue second, StringValue::Open(edit, second_key));
        const uint64_t cells = (first.size() + 1) * (second.size() + 1);
        if (cells > kMaxCells) {
          return absl::ResourceExhaustedError(
              "Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
        }
        if (first.size() == 0 || second.size() == 0) return CommonSubsequence();
        edit.Charge(cells / 2048 + (first.size() + second.size()) / 16);
        return Trace(first.Read(0, first.size()), second.Read(0, second.size()));
      });
}

}  // namespace scoria
