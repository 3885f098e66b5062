#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <string>

namespace scoria {

// A page of a scan ends at about this size, whatever its COUNT, since it is held whole.
inline constexpr size_t kMaxScanPageBytes = size_t{8} << 20;

// Maps SCAN's numeric cursors to positions among the keys, within a bounded memory. The numbers
// stay below 2^53, since clients keep them in doubles.
class ScanCursors {
 public:
  static constexpr size_t kCapacity = 65'536;
  static constexpr size_t kMaxBytes = size_t{16} << 20;

  ScanCursors();

  uint64_t Issue(std::string position);
  // The start of the keyspace for a cursor that is unknown: a scan may repeat keys, never skip any.
  std::string Redeem(uint64_t cursor);

 private:
  struct Position {
    std::string key;
    bool redeemed = false;
  };
  void Forget(uint64_t cursor);

  std::mutex mutex_;
  std::map<uint64_t, Position> positions_;
  // Kept for clients that retry, but forgotten early, so a fast scan cannot push out a slow one.
  std::deque<uint64_t> redeemed_;
  size_t bytes_ = 0;
  uint64_t next_;
};

}  // namespace scoria
