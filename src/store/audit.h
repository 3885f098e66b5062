#pragma once

#include <functional>
#include <string>

#include "store/entry.h"
#include "store/store.h"

// The checks of a store that nothing else is using. Each reads it as a stream, in bounded memory.
namespace scoria::store {

// Something that is wrong with the stored data.
struct Finding {
  std::optional<int> db = {};
  std::optional<std::string> key = {};
  std::string what;
};

struct Audit {
  std::function<void(const Finding&)> report;
  // Whether to mend each fault that lies in derived data, after reporting it.
  bool repair = false;
  // Checks a value's own invariants.
  std::function<absl::Status(const Entry&)> verify;
  // Derives anew what can be derived of a value.
  std::function<void(const Entry&)> rebuild;
  // Told of each key that has been checked.
  std::function<void()> checked_key;
};

// Reads every table and blob file. DataLoss if a checksum is wrong.
absl::Status VerifyChecksums(Store& store);

// Checks the table of live ids, the expiry index, the key counts and every value. Raises a Fault if
// the store cannot be walked or written. The store was opened with Hooks::keep_rows.
void AuditRows(Store& store, const Audit& audit);

}  // namespace scoria::store
