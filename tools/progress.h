#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace scoria::tool {

// As "1.5 MB".
std::string FormatBytes(uint64_t bytes);
// As "1 key" or "12,345 keys". `plural` is needed only if it is not the singular and an "s".
std::string FormatCount(uint64_t count, std::string_view singular, std::string_view plural = {});

// One line on standard error that shows how long work is going: how far, how fast, and the time
// left. It appears only on a terminal, and is erased when this is destroyed.
class Progress {
 public:
  enum class Unit { kBytes, kKeys };

  // `activity` is a word such as "restoring".
  Progress(std::string activity, Unit unit);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Erase(); }

  // Cheap enough to call for each key.
  void Update(uint64_t done, std::optional<uint64_t> total);
  // Prints a line that stays, on a terminal or not.
  void Print(std::string_view line);
  // Prints `summary`, followed by the time taken.
  void Finish(std::string_view summary);

 private:
  using Clock = std::chrono::steady_clock;

  std::string Amount(uint64_t amount) const;
  void Erase();

  const std::string activity_;
  const Unit unit_;
  const bool on_terminal_;
  const Clock::time_point start_ = Clock::now();
  Clock::time_point drawn_ = start_;
  bool visible_ = false;
};

}  // namespace scoria::tool
