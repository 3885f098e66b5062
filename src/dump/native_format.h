#pragma once

#include <memory>

#include "dump/bytes_io.h"
#include "dump/records.h"

// scoria's own dump: protobuf records in a zstd frame.
namespace scoria::dump::native {

inline constexpr std::string_view kMagic = "SCORIADUMP";

std::unique_ptr<FileWriter> NewWriter(Output& out);
// Reads all of `input`, which starts with kMagic.
void ReadFile(Input& input, Destination& destination);

}  // namespace scoria::dump::native
