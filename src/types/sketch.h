#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scoria {

// A HyperLogLog in Redis's HYLL format; see docs/format/string.md. It borrows its bytes, and
// copies them at the first change. The methods that return a bool give false for damaged bytes.
class Sketch {
 public:
  static constexpr size_t kHeaderSize = 16;
  // The front of the header, which names the format and the encoding.
  static constexpr size_t kMarkSize = 5;
  static constexpr size_t kRegisters = 16384;
  using Registers = std::array<uint8_t, kRegisters>;

  // Whether a string of `size` bytes that starts with `mark` claims to be a HyperLogLog.
  static bool Recognizes(std::string_view mark, uint64_t size);
  static std::string_view Empty();
  static uint64_t Estimate(const Registers& registers);

  // `bytes` are recognized, and outlive the Sketch.
  explicit Sketch(std::string_view bytes) : borrowed_(bytes) {}

  std::string_view bytes() const { return changed() ? own_ : borrowed_; }
  bool changed() const { return !own_.empty(); }
  bool dense() const;

  [[nodiscard]] bool Add(std::string_view element);
  // Raises each of `registers` to at least this sketch's.
  [[nodiscard]] bool MergeInto(Registers& registers) const;
  // Takes on `registers`, none of which is lower than its own, and drops the cached count.
  [[nodiscard]] bool RaiseTo(const Registers& registers, bool make_dense);
  // The cached count, which it first renews if it is stale. nullopt for damaged bytes.
  std::optional<uint64_t> Count();

 private:
  // Where a run of the sparse form starts: in the bytes, and among the registers.
  struct Place {
    size_t offset = kHeaderSize;
    size_t index = 0;
  };

  std::string& Own();
  void MarkStale();
  bool Raise(size_t index, uint8_t value);
  bool RaiseSparse(size_t index, uint8_t value);
  void JoinRuns(size_t offset);
  bool MakeDense();
  void StoreDense(const Registers& registers);

  std::string_view borrowed_;
  std::string own_;
  // The run before the one last visited, so that ascending changes need not search from the start.
  Place resume_;
};

}  // namespace scoria
