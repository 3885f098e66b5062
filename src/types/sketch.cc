#include "types/sketch.h"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "util/bytes.h"

namespace scoria {
namespace {

using namespace std::string_view_literals;

constexpr size_t kHeaderSize = Sketch::kHeaderSize;
constexpr size_t kRegisters = Sketch::kRegisters;
constexpr size_t kEncodingAt = 4;
constexpr char kDense = 0;
constexpr char kSparse = 1;
constexpr size_t kCountAt = 8;
constexpr uint64_t kStale = uint64_t{1} << 63;

constexpr int kIndexBits = 14;
constexpr int kRankBits = 64 - kIndexBits;
constexpr uint32_t kRegisterMask = 63;
constexpr size_t kDenseSize = kHeaderSize + kRegisters * 6 / 8;

constexpr size_t kMaxSparseSize = 3000;
constexpr uint8_t kMaxSparseValue = 32;
constexpr size_t kMaxShortZeroRun = 64;
constexpr size_t kMaxValueRun = 4;

// How many registers hold each value.
using Histogram = std::array<uint32_t, kRegisterMask + 1>;

void StoreCount(std::string& bytes, uint64_t count) {
  count = htole64(count);
  std::memcpy(&bytes[kCountAt], &count, sizeof count);
}

uint64_t MurmurHash64A(std::string_view bytes) {
  constexpr uint64_t kSeed = 0xADC83B19;
  constexpr uint64_t kFactor = 0xC6A4A7935BD1E995;
  const auto fold = [](uint64_t word) { return word ^ word >> 47; };
  uint64_t hash = kSeed ^ bytes.size() * kFactor;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    hash = (hash ^ fold(LoadLittle({bytes.data(), 8}) * kFactor) * kFactor) * kFactor;
  }
  if (!bytes.empty()) hash = (hash ^ LoadLittle(bytes)) * kFactor;
  return fold(fold(hash) * kFactor);
}

// Sigma and tau are the corrections, for empty and for full registers, in Ertl's "New cardinality
// estimation algorithms for HyperLogLog sketches".
double Sigma(double x) {
  if (x == 1) return INFINITY;
  double sum = x;
  for (double weight = 1, before = -1; sum != before; weight *= 2) {
    before = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

double Tau(double x) {
  if (x == 0 || x == 1) return 0;
  double sum = 1 - x;
  for (double weight = 0.5, before = -1; sum != before; weight /= 2) {
    before = sum;
    x = std::sqrt(x);
    sum -= (1 - x) * (1 - x) * weight;
  }
  return sum / 3;
}

uint64_t EstimateFrom(const Histogram& counts) {
  constexpr double kSize = kRegisters;
  double z = kSize * Tau(1 - counts[kRankBits + 1] / kSize);
  for (int value = kRankBits; value >= 1; --value) z = (z + counts[value]) / 2;
  z += kSize * Sigma(counts[0] / kSize);
  return std::llround(std::numbers::log2e / 2 * kSize * kSize / z);
}

// In the dense form, each three bytes hold a group of four registers.
size_t GroupOffset(size_t index) { return kHeaderSize + index / 4 * 3; }

uint32_t LoadGroup(const char* bytes) {
  const auto byte = [&](int at) { return uint32_t{static_cast<uint8_t>(bytes[at])}; };
  return byte(0) | byte(1) << 8 | byte(2) << 16;
}

void StoreGroup(char* bytes, uint32_t group) {
  for (int at = 0; at < 3; ++at) bytes[at] = static_cast<char>(group >> 8 * at);
}

void UnpackDense(std::string_view bytes, Sketch::Registers& registers) {
  for (size_t index = 0; index < kRegisters; index += 4) {
    const uint32_t group = LoadGroup(bytes.data() + GroupOffset(index));
    const uint32_t spread = htole32((group & 0x3F) | (group << 2 & 0x3F00) |
                                    (group << 4 & 0x3F0000) | (group << 6 & 0x3F000000));
    std::memcpy(&registers[index], &spread, sizeof spread);
  }
}

// Equal registers, as the sparse form holds them.
struct SparseRun {
  uint8_t value;
  size_t length;
  size_t encoded_size;
};

SparseRun RunAt(std::string_view bytes, size_t offset) {
  const auto code = static_cast<uint8_t>(bytes[offset]);
  if (code >= 0x80) return {static_cast<uint8_t>((code >> 2 & 31) + 1), (code & 3U) + 1, 1};
  if (code < 0x40) return {0, code + 1U, 1};
  const size_t low = offset + 1 < bytes.size() ? static_cast<uint8_t>(bytes[offset + 1]) : 0;
  return {0, ((code & 0x3FU) << 8 | low) + 1, 2};
}

void AppendRun(std::string& out, uint8_t value, size_t length) {
  if (length == 0) return;
  if (value != 0) {
    out += static_cast<char>(0x80U | (value - 1U) << 2 | (length - 1));
    return;
  }
  if (length > kMaxShortZeroRun) out += static_cast<char>(0x40 | (length - 1) >> 8);
  out += static_cast<char>(length - 1);
}

// Visits each run with its first register. False unless the runs cover the registers exactly.
template <class Visit>
bool ForEachRun(std::string_view bytes, Visit visit) {
  size_t index = 0;
  for (size_t offset = kHeaderSize; offset < bytes.size();) {
    const SparseRun run = RunAt(bytes, offset);
    if (run.length > kRegisters - index) return false;
    visit(index, run);
    index += run.length;
    offset += run.encoded_size;
  }
  return index == kRegisters;
}

}  // namespace

bool Sketch::Recognizes(std::string_view mark, uint64_t size) {
  return size >= kHeaderSize && mark.starts_with("HYLL") &&
         (mark[kEncodingAt] == kSparse || (mark[kEncodingAt] == kDense && size == kDenseSize));
}

std::string_view Sketch::Empty() { return "HYLL\1\0\0\0\0\0\0\0\0\0\0\x80\x7f\xff"sv; }

uint64_t Sketch::Estimate(const Registers& registers) {
  // Neighbours are often equal, and increments of one counter would wait for each other.
  std::array<Histogram, 4> lanes = {};
  for (size_t index = 0; index < kRegisters; index += lanes.size()) {
    for (size_t lane = 0; lane < lanes.size(); ++lane) ++lanes[lane][registers[index + lane]];
  }
  Histogram counts = {};
  for (const Histogram& lane : lanes)
    std::ranges::transform(counts, lane, counts.begin(), std::plus());
  return EstimateFrom(counts);
}

bool Sketch::dense() const { return bytes()[kEncodingAt] == kDense; }

std::string& Sketch::Own() {
  if (!changed()) own_ = borrowed_;
  return own_;
}

void Sketch::MarkStale() { StoreCount(Own(), LoadLittle(bytes().substr(kCountAt, 8)) | kStale); }

bool Sketch::Add(std::string_view element) {
  const uint64_t hash = MurmurHash64A(element);
  const int zeros = std::countr_zero(hash >> kIndexBits | uint64_t{1} << kRankBits);
  return Raise(hash % kRegisters, static_cast<uint8_t>(zeros + 1));
}

bool Sketch::Raise(size_t index, uint8_t value) {
  if (!dense()) return RaiseSparse(index, value);
  const size_t shift = index % 4 * 6;
  const uint32_t group = LoadGroup(bytes().data() + GroupOffset(index));
  if ((group >> shift & kRegisterMask) >= value) return true;
  MarkStale();
  StoreGroup(&own_[GroupOffset(index)],
             (group & ~(kRegisterMask << shift)) | uint32_t{value} << shift);
  return true;
}

bool Sketch::RaiseSparse(size_t index, uint8_t value) {
  if (value > kMaxSparseValue) return MakeDense() && Raise(index, value);
  const std::string_view old = bytes();
  const bool resumes =
      resume_.offset < old.size() && index >= resume_.index + RunAt(old, resume_.offset).length;
  if (!resumes) resume_ = {};
  Place place = resume_;
  SparseRun run = {};
  while (true) {
    if (place.offset >= old.size()) return false;
    run = RunAt(old, place.offset);
    if (index < place.index + run.length) break;
    resume_ = place;
    place = {place.offset + run.encoded_size, place.index + run.length};
  }
  if (run.value >= value) return true;

  std::string split;
  AppendRun(split, run.value, index - place.index);
  AppendRun(split, value, 1);
  AppendRun(split, run.value, place.index + run.length - index - 1);
  if (split.size() > run.encoded_size &&
      old.size() + split.size() - run.encoded_size > kMaxSparseSize) {
    return MakeDense() && Raise(index, value);
  }
  MarkStale();
  own_.replace(place.offset, run.encoded_size, split);
  JoinRuns(resume_.offset);
  return true;
}

// Joins equal neighbours. Redis looks only this far, and its bytes depend on that.
void Sketch::JoinRuns(size_t offset) {
  constexpr int kSteps = 5;
  for (int step = 0; step < kSteps && offset + 1 < own_.size(); ++step) {
    const SparseRun run = RunAt(own_, offset);
    const SparseRun next = run.value != 0 ? RunAt(own_, offset + 1) : SparseRun{};
    if (run.value != 0 && next.value == run.value && run.length + next.length <= kMaxValueRun) {
      std::string joined;
      AppendRun(joined, run.value, run.length + next.length);
      own_.replace(offset, 2, joined);
    } else {
      offset += run.encoded_size;
    }
  }
}

bool Sketch::MakeDense() {
  Registers registers = {};
  if (!MergeInto(registers)) return false;
  StoreDense(registers);
  return true;
}

void Sketch::StoreDense(const Registers& registers) {
  Own().resize(kDenseSize);
  own_[kEncodingAt] = kDense;
  char* const out = own_.data();
  for (size_t index = 0; index < kRegisters; index += 4) {
    StoreGroup(out + GroupOffset(index), registers[index] | registers[index + 1] << 6 |
                                             registers[index + 2] << 12 |
                                             registers[index + 3] << 18);
  }
}

bool Sketch::MergeInto(Registers& registers) const {
  if (dense()) {
    Registers own;
    UnpackDense(bytes(), own);
    for (size_t at = 0; at < kRegisters; ++at) registers[at] = std::max(registers[at], own[at]);
    return true;
  }
  return ForEachRun(bytes(), [&](size_t index, const SparseRun& run) {
    if (run.value == 0) return;
    for (size_t at = index; at < index + run.length; ++at) {
      registers[at] = std::max(registers[at], run.value);
    }
  });
}

bool Sketch::RaiseTo(const Registers& registers, bool make_dense) {
  MarkStale();
  for (size_t index = 0; !make_dense && index < kRegisters; ++index) {
    if (registers[index] == 0) continue;
    if (!Raise(index, registers[index])) return false;
    make_dense = dense();
  }
  if (make_dense) StoreDense(registers);
  return true;
}

std::optional<uint64_t> Sketch::Count() {
  uint64_t count = LoadLittle(bytes().substr(kCountAt, 8));
  if ((count & kStale) == 0) return count;
  if (dense()) {
    Registers registers;
    UnpackDense(bytes(), registers);
    count = Estimate(registers);
  } else {
    Histogram counts = {};
    const auto tally = [&](size_t, const SparseRun& run) {
      counts[run.value] += static_cast<uint32_t>(run.length);
    };
    if (!ForEachRun(bytes(), tally)) return std::nullopt;
    count = EstimateFrom(counts);
  }
  StoreCount(Own(), count);
  return count;
}

}  // namespace scoria
