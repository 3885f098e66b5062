#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <string_view>

namespace scoria::script {

// What a script or a function declares about itself. Only no-writes has an effect here.
class Flags {
 public:
  static constexpr std::array<std::string_view, 5> kNames = {
      "no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"};

  // Returns false if there is no such flag.
  bool Add(std::string_view name) {
    const size_t index = std::ranges::find(kNames, name) - kNames.begin();
    if (index < kNames.size()) bits_.set(index);
    return index < kNames.size();
  }
  // By position in kNames.
  const std::bitset<kNames.size()>& bits() const { return bits_; }
  bool no_writes() const { return bits_[0]; }

 private:
  std::bitset<kNames.size()> bits_;
};

}  // namespace scoria::script
