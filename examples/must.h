#pragma once

#include <cstdlib>
#include <iostream>

#include "absl/status/statusor.h"

// The examples give up at the first failure. A service would pass the status on.
inline void Must(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << '\n';
  std::_Exit(EXIT_FAILURE);
}

template <class T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}
