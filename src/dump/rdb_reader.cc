#include "dump/rdb_reader.h"

#include "util/text.h"

namespace scoria::dump::rdb {
namespace {

constexpr int kChecksumVersion = 5;

std::optional<uint64_t> VersionAfter(std::string_view magic, std::string_view start) {
  if (start.size() < kHeaderBytes || !start.starts_with(magic)) return std::nullopt;
  return ParseUint64(start.substr(magic.size(), kHeaderBytes - magic.size()));
}

int TakeVersion(Input& input) {
  const std::string_view header = input.Take(kHeaderBytes);
  if (VersionAfter(kValkeyMagic, header) == kValkeyVersion) return kValkeyVersion;
  const uint64_t version = VersionAfter(kRedisMagic, header).value_or(0);
  if (version < 1 || version > kNewestVersion) {
    Reject(Cat("the header ", Quoted(header), " is of an unknown RDB version; scoria reads ",
               kRedisMagic, " up to ", kNewestVersion, " and ", kValkeyMagic, " ", kValkeyVersion));
  }
  return static_cast<int>(version);
}

void VerifyChecksum(Input& input) {
  const uint64_t crc = input.Crc();
  const auto stored = input.TakeLittle<uint64_t>();
  if (stored != 0 && stored != crc) Reject("the checksum is wrong, so some byte before is damaged");
}

}  // namespace

bool HasHeader(std::string_view start) {
  return VersionAfter(kRedisMagic, start) || VersionAfter(kValkeyMagic, start);
}

bool IsAofPreamble(std::string_view start) {
  Input input(start.substr(kHeaderBytes), "");
  Decoder decoder(input);
  try {
    while (input.TakeByte() == kAux) {
      const std::string name(decoder.TakeString());
      if (decoder.TakeString() == "1" && (name == "aof-base" || name == "aof-preamble"))
        return true;
    }
  } catch (const BadInput&) {
    // ReadFile() reports the damage, if that is what this is.
    return false;
  }
  return false;
}

void ReadFile(Input& input, Destination& destination) {
  const int version = TakeVersion(input);
  Decoder decoder(input);
  uint64_t db = 0;
  int64_t deadline = 0;
  std::string name;
  for (uint8_t tag = 0; (tag = input.TakeByte()) != kEnd;) {
    switch (tag) {
      case kSelect:
        db = decoder.TakeLength();
        break;
      case kDeadlineSeconds:
        deadline = AsDeadline(int64_t{input.TakeLittle<int32_t>()} * 1000);
        break;
      case kDeadline:
        deadline = AsDeadline(input.TakeLittle<int64_t>());
        break;
      case kSlotHint:
        decoder.TakeLength();
        [[fallthrough]];
      case kSizeHint:
        decoder.TakeLength();
        [[fallthrough]];
      case kIdleTime:
        decoder.TakeLength();
        break;
      case kUseCount:
        input.TakeByte();
        break;
      case kAux:
        decoder.TakeString();
        decoder.TakeString();
        break;
      case kModuleAux:
        destination.Unsupported(db, std::nullopt,
                                Cat("global data of the module ", SkipModuleData(decoder)));
        break;
      case kLibrary:
        destination.AddLibrary(decoder.TakeString());
        break;
      case kLibraryEarly:
        Reject("functions from a release candidate of Redis 7.0 cannot be read");
      case kKeyMetadata:
        Reject(version == kValkeyVersion ? "a slot import in progress cannot be read"
                                         : "a module's metadata on a key cannot be read");
      default:
        name = decoder.TakeString();
        try {
          ReadValue(decoder, version, tag, db,
                    {.name = name, .deadline = std::exchange(deadline, 0)}, destination);
        } catch (BadInput& bad) {
          bad.cause += KeyNote(name);
          throw;
        }
    }
  }
  if (version >= kChecksumVersion) VerifyChecksum(input);
}

}  // namespace scoria::dump::rdb
