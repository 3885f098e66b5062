#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "dump/bytes_io.h"
#include "dump/records.h"

// Files of commands: an AOF, or what `redis-cli --pipe` takes.
namespace scoria::dump::aof {

// `typed` is true for a line of words, and false for a RESP array. May reject the command.
using Runner = absl::FunctionRef<void(Names words, bool typed)>;

// Runs all commands in `input`; those of a transaction when its EXEC has been read, and without
// MULTI and EXEC themselves. If the file ends inside a command or a transaction, returns where that
// starts.
std::optional<uint64_t> ReadFile(Input& input, Runner run);

// The files of a multi-part AOF, in the order of loading. Raises if the manifest cannot be read.
std::vector<std::filesystem::path> ListAofFiles(const std::filesystem::path& manifest);

// Each key's commands replace whatever has its name.
std::unique_ptr<FileWriter> NewWriter(Output& out);

}  // namespace scoria::dump::aof
