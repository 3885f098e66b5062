#pragma once

#include "dump/rdb_codec.h"
#include "dump/records.h"

namespace scoria::dump::rdb {

// Whether `start`, the first bytes of a file, is an RDB header.
bool HasHeader(std::string_view start);
// Whether those bytes, a few hundred of them, say that the RDB is the start of an AOF.
bool IsAofPreamble(std::string_view start);

// Reads from the header through the checksum.
void ReadFile(Input& input, Destination& destination);

// Reads one value, whose record began with `tag` in a file or payload of `version`. Of `key`, the
// type is worked out here. `db` stands in for the key's, since a file may have more databases.
void ReadValue(Decoder& decoder, int version, uint8_t tag, uint64_t db, Key key,
               Destination& destination);

// Reads a module's id and items, and returns its name.
std::string SkipModuleData(Decoder& decoder);

}  // namespace scoria::dump::rdb
