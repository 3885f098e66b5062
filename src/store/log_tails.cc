#include "store/log_tails.h"

#include <fcntl.h>
#include <isa-l/crc.h>

#include <bit>

#include "util/bytes.h"
#include "util/file.h"
#include "util/status.h"
#include "util/text.h"

namespace scoria::store {
namespace {

// A log is blocks of records. A record is a masked CRC-32C of its type and payload, the payload's
// length, the type, and the payload. Only the last block can end inside a record.
constexpr size_t kBlockBytes = 32'768;
constexpr size_t kLengthAt = 4;
constexpr size_t kTypeAt = 6;
constexpr size_t kHeaderBytes = 7;
constexpr uint32_t kCrcMask = 0xA282EAD8;

// Whether the checksum holds for a length that differs from the stated one in a single byte.
bool IsWhole(std::string_view record, size_t stated) {
  const auto masked = static_cast<uint32_t>(LoadLittle(record.substr(0, kLengthAt)));
  const uint32_t wanted = std::rotl(masked - kCrcMask, 15);
  uint32_t crc = ~uint32_t{0};
  for (size_t length = 0; kHeaderBytes + length <= record.size(); ++length) {
    auto byte = static_cast<unsigned char>(record[kTypeAt + length]);
    crc = crc32_iscsi(&byte, 1, crc);
    const size_t difference = length ^ stated;
    if (~crc == wanted && (difference < 256 || difference % 256 == 0)) return true;
  }
  return false;
}

bool HasDamagedLength(std::string_view block) {
  while (block.size() >= kHeaderBytes) {
    const size_t length = LoadLittle(block.substr(kLengthAt, kTypeAt - kLengthAt));
    if (kHeaderBytes + length > block.size()) return IsWhole(block, length);
    block.remove_prefix(kHeaderBytes + length);
  }
  return false;
}

}  // namespace

absl::Status CheckLogTails(const std::filesystem::path& folder) {
  // Opening reports a folder that cannot be read.
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.ends_with(".log") && !name.starts_with("MANIFEST-")) continue;
    SCORIA_ASSIGN_OR_RETURN(const File file, File::Open(entry->path(), O_RDONLY));
    const uint64_t last_block = entry->file_size(error) / kBlockBytes * kBlockBytes;
    SCORIA_ASSIGN_OR_RETURN(const std::string block, file.ReadAt(last_block, kBlockBytes));
    if (HasDamagedLength(block)) {
      return absl::DataLossError(
          Cat("stored data is damaged: a record near the end of ", name, " has a wrong length"));
    }
  }
  return absl::OkStatus();
}

}  // namespace scoria::store
