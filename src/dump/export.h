#pragma once

#include "dump/bytes_io.h"
#include "dump/records.h"
#include "scoria/dump.h"
#include "store/entry.h"

// From the store to records, and on to files.
namespace scoria::dump {

// Gives `sink` a key of the edit's selected database. Returns false if the key does not exist.
bool ExportKey(store::Edit& edit, std::string_view name, Sink& sink);

// Writes a file from a snapshot of `store`. `target` may raise.
absl::StatusOr<DumpSummary> WriteDump(store::Store& store, const DumpOptions& options,
                                      const Output::Target& target);

// Gives `sink` what `only` selects from a snapshot of `store`. May raise.
void ExportAll(store::Store& store, const KeySelection& only, Sink& sink);

// Fails for a database that does not exist.
absl::Status CheckSelection(const KeySelection& only);
inline bool SelectsAll(const KeySelection& only) { return !only.db && !only.match; }

}  // namespace scoria::dump
