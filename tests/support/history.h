#pragma once

#include <map>
#include <string>

#include "scoria/db.h"

// A seeded series of transactions over every type, so that a database which has been through a
// fault can be compared with one that has not.
namespace scoria::test {

// How many rounds a harness runs: `quick`, times $SCORIA_TEST_SCALE if that is set.
int Rounds(int quick);

// The time at which transaction number `step` is to run.
Deadline TimeOfStep(int64_t step);
// Runs that transaction. Steps start at 1.
absl::Status RunStep(Db& db, uint64_t seed, int64_t step);
// The last step that `db` holds.
int64_t LastStep(Db& db);

// A digest of each key's type, deadline and value. Reading them changes nothing.
std::map<std::string, uint64_t> Contents(Db& db);

}  // namespace scoria::test
