#pragma once

#include <string>
#include <string_view>

#include "dump/bytes_io.h"
#include "util/numbers.h"

// What RDB files and DUMP payloads are made of.
namespace scoria::dump::rdb {

inline constexpr std::string_view kRedisMagic = "REDIS";
inline constexpr std::string_view kValkeyMagic = "VALKEY";
inline constexpr size_t kHeaderBytes = 9;

// The first version that has each thing. Every server since Redis 5 loads the first.
inline constexpr int kBaseVersion = 9;
inline constexpr int kLibrariesVersion = 10;
inline constexpr int kStreamCountersVersion = 10;
inline constexpr int kActiveTimeVersion = 11;
inline constexpr int kFieldDeadlinesVersion = 12;
inline constexpr int kNewestVersion = 14;
// Valkey's own numbering, under which the bytes from 22 up and 243 mean other things.
inline constexpr int kValkeyVersion = 80;

// The byte that starts a record.
enum Tag : uint8_t {
  kString = 0,
  kList = 1,
  kSet = 2,
  kZSetText = 3,
  kHash = 4,
  kZSet = 5,
  kModule = 7,
  kHashZipmap = 9,
  kListZiplist = 10,
  kSetIntset = 11,
  kZSetZiplist = 12,
  kHashZiplist = 13,
  kListOfZiplists = 14,
  kStream1 = 15,
  kHashListpack = 16,
  kZSetListpack = 17,
  kListOfListpacks = 18,
  kStream2 = 19,
  kSetListpack = 20,
  kStream3 = 21,
  kHashExpiringEarly = 22,
  kHashListpackExpiringEarly = 23,
  kHashExpiring = 24,
  kHashListpackExpiring = 25,
  kStream4 = 26,
  kStream5 = 27,
  kArray = 28,

  kKeyMetadata = 243,
  kSlotHint = 244,
  kLibrary = 245,
  kLibraryEarly = 246,
  kModuleAux = 247,
  kIdleTime = 248,
  kUseCount = 249,
  kAux = 250,
  kSizeHint = 251,
  kDeadline = 252,
  kDeadlineSeconds = 253,
  kSelect = 254,
  kEnd = 255,
};

// The flags of an entry in a stream's listpack.
inline constexpr int64_t kEntryDeleted = 1;
inline constexpr int64_t kEntrySameFields = 2;
// A group's count of entries read, when it is not known.
inline constexpr uint64_t kUnknownCount = ~uint64_t{0};

// Reads lengths and strings.
class Decoder {
 public:
  explicit Decoder(Input& input) : input_(input) {}

  Input& input() const { return input_; }
  uint64_t TakeLength() { return LengthFrom(input_.TakeByte()); }
  // Valid until the next read.
  std::string_view TakeString();

 private:
  uint64_t LengthFrom(uint8_t first);
  std::string_view TakeCompressed();

  Input& input_;
  NumberText number_{int64_t{0}};
  std::string expanded_;
};

void WriteLength(Output& out, uint64_t length);
void WriteString(Output& out, std::string_view bytes);

// Ends a DUMP or FUNCTION DUMP payload.
void WriteFooter(Output& out, int version);

struct Payload {
  std::string_view body;
  int version;
};
// nullopt if the version is unknown or the checksum is wrong.
std::optional<Payload> OpenPayload(std::string_view bytes);

}  // namespace scoria::dump::rdb
