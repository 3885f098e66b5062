#pragma once

#include "scoria/common.h"

namespace scoria {

class HyperLogLogs {
 public:
  explicit HyperLogLogs(const Context& context) : context_(context) {}

 private:
  const Context& context_;
};

}  // namespace scoria
