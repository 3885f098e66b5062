#include "dump/library_payload.h"

#include "dump/rdb_codec.h"
#include "dump/records.h"
#include "types/errors.h"

namespace scoria::dump {

std::string EncodeLibraries(const std::vector<std::string>& sources) {
  std::string payload;
  Output out([&](std::string_view bytes) { payload += bytes; });
  for (const std::string& source : sources) {
    out.WriteByte(rdb::kLibrary);
    rdb::WriteString(out, source);
  }
  rdb::WriteFooter(out, rdb::kLibrariesVersion);
  return payload;
}

absl::StatusOr<std::vector<std::string>> DecodeLibraries(std::string_view payload) {
  const std::optional<rdb::Payload> opened = rdb::OpenPayload(payload);
  if (!opened) return errors::Invalid("DUMP payload version or checksum are wrong");
  Input input(opened->body, "");
  rdb::Decoder decoder(input);
  std::vector<std::string> sources;
  try {
    while (!input.AtEnd()) {
      const uint8_t tag = input.TakeByte();
      if (tag == rdb::kLibraryEarly) return errors::Invalid("Pre-GA function format not supported");
      if (tag != rdb::kLibrary) return errors::Invalid("given type is not a function");
      sources.emplace_back(decoder.TakeString());
    }
  } catch (const BadInput&) {
    return errors::Invalid("Failed loading library payload");
  }
  return sources;
}

}  // namespace scoria::dump
