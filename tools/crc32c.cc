// Debian's RocksDB computes the CRC-32C of its logs and blob files in software. The linker's --wrap
// sends its calls here, to the processor's own instructions.

#include <isa-l/crc.h>

#include <algorithm>
#include <climits>
#include <cstdint>

// Stands in for rocksdb::crc32c::Extend().
uint32_t ExtendCrc32c(uint32_t crc, unsigned char* bytes, size_t size) asm(SCORIA_CRC32C_WRAPPER);

uint32_t ExtendCrc32c(uint32_t crc, unsigned char* bytes, size_t size) {
  for (size_t piece = 0; size > 0; bytes += piece, size -= piece) {
    piece = std::min<size_t>(size, INT_MAX);
    crc = ~crc32_iscsi(bytes, static_cast<int>(piece), ~crc);
  }
  return crc;
}
