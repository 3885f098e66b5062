#include "progress.h"

#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "absl/strings/str_format.h"
#include "util/text.h"

namespace scoria::tool {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds kRedrawInterval(200);
constexpr std::string_view kEraseLine = "\r\033[K";

std::string FormatDuration(Seconds duration) {
  const auto whole = static_cast<int64_t>(duration.count());
  if (whole < 60) return absl::StrFormat("%.1f s", duration.count());
  if (whole < 3600) return absl::StrFormat("%d min %d s", whole / 60, whole % 60);
  return absl::StrFormat("%d h %d min", whole / 3600, whole / 60 % 60);
}

}  // namespace

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return Cat(bytes, " B");
  auto amount = static_cast<double>(bytes) / 1024;
  const char* prefix = "KMGTPE";
  for (; amount >= 1024; amount /= 1024) ++prefix;
  return absl::StrFormat("%.1f %cB", amount, *prefix);
}

std::string FormatCount(uint64_t count, std::string_view singular, std::string_view plural) {
  std::string digits = Cat(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(digits.begin() + at, ',');
  if (count == 1) return Cat(digits, " ", singular);
  return plural.empty() ? Cat(digits, " ", singular, "s") : Cat(digits, " ", plural);
}

Progress::Progress(std::string activity, Unit unit)
    : activity_(std::move(activity)), unit_(unit), on_terminal_(isatty(STDERR_FILENO) != 0) {}

std::string Progress::Amount(uint64_t amount) const {
  return unit_ == Unit::kBytes ? FormatBytes(amount) : FormatCount(amount, "key");
}

void Progress::Update(uint64_t done, std::optional<uint64_t> total) {
  if (!on_terminal_ || Clock::now() - drawn_ < kRedrawInterval) return;
  drawn_ = Clock::now();
  const double rate = static_cast<double>(done) / Seconds(drawn_ - start_).count();
  std::string line = Cat(activity_, ": ", Amount(done), ", ", Amount(rate), "/s");
  if (total && done > 0) {
    const uint64_t whole = std::max(*total, done);
    line += Cat(", ", 100 * done / whole, "%, ",
                FormatDuration(Seconds(static_cast<double>(whole - done) / rate)), " left");
  }
  std::cerr << Cat(kEraseLine, line);
  visible_ = true;
}

void Progress::Erase() {
  if (std::exchange(visible_, false)) std::cerr << kEraseLine;
}

void Progress::Print(std::string_view line) {
  Erase();
  std::cerr << Cat(line, "\n");
}

void Progress::Finish(std::string_view summary) {
  Print(Cat(summary, " in ", FormatDuration(Clock::now() - start_)));
}

}  // namespace scoria::tool
