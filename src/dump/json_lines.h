#pragma once

#include <memory>

#include "dump/bytes_io.h"
#include "dump/records.h"

// One JSON object for each key or function library; docs/format/dump.md has the fields.
namespace scoria::dump::jsonl {

std::unique_ptr<FileWriter> NewWriter(Output& out);
// Reads all of `input`.
void ReadFile(Input& input, Destination& destination);

}  // namespace scoria::dump::jsonl
