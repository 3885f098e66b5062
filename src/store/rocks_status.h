#pragma once

#include <rocksdb/status.h>

#include "util/status.h"
#include "util/text.h"

namespace scoria::store {

inline absl::Status FromRocks(const rocksdb::Status& status) {
  if (status.ok()) return absl::OkStatus();
  if (status.IsCorruption()) {
    return absl::DataLossError(Cat("stored data is damaged: ", status.ToString()));
  }
  if (status.IsNoSpace()) {
    return absl::ResourceExhaustedError(Cat("the disk is full: ", status.ToString()));
  }
  if (status.IsManualCompactionPaused()) return absl::CancelledError("the database is closing");
  return absl::UnavailableError(status.ToString());
}

}  // namespace scoria::store
